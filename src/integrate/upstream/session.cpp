#include "integrate/upstream/session.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using model::Status;
using suite::Json;
using util::Clock;

namespace {

constexpr auto poll_interval = 20ms;
constexpr auto time_for_stacks = 500ms;
/// However short the limit of a test, PyTorch must have time to be imported and to shut down.
constexpr auto least_time_to_start = 600s;
constexpr auto least_time_to_import = 60s;
constexpr auto least_time_between = 15s;

/// Reads the lines that a worker appends to a file.
class Journal {
 public:
  explicit Journal(const fs::path& path) : file_(open_new(path)) {}

  std::optional<Json> next() {
    std::array<char, 1 << 16> buffer{};
    while (unread_.find('\n') == std::string::npos) {
      const std::size_t size = file_.read(buffer);
      if (size == 0) return std::nullopt;
      unread_.append(buffer.data(), size);
    }
    const std::string line = unread_.substr(0, unread_.find('\n'));
    unread_.erase(0, line.size() + 1);
    return Json::parse(line);
  }

 private:
  static util::File open_new(const fs::path& path) {
    util::File::create(path);
    return util::File::open(path);
  }

  util::File file_;
  std::string unread_;
};

bool is_noise(std::string_view line) {
  return line.starts_with("Extension modules:") ||
         (line.starts_with("  File \"") &&
          util::any_matches({"*/_pytest/*", "*/pluggy/*", "*/worker/*", "*<frozen *"}, line));
}

/// Python prints the innermost frame first, and pytest's own would push it out of sight.
std::string last_words(const fs::path& log) {
  constexpr std::streamoff most_bytes = 64 << 10;
  constexpr std::size_t most_lines = 40;
  std::ifstream file(log, std::ios::ate | std::ios::binary);
  file.seekg(std::max<std::streamoff>(0, file.tellg() - most_bytes));
  const std::string text(std::istreambuf_iterator<char>(file), {});
  std::vector<std::string> lines;
  for (const std::string_view line : util::lines_of(util::trim(text))) {
    if (!line.empty() && !is_noise(line)) lines.emplace_back(line);
  }
  return util::join(std::span(lines).last(std::min(lines.size(), most_lines)), "\n");
}

/// Follows one process to its end.
class Watch {
 public:
  Watch(const Sessions::Setting& setting, Journal& journal, const Sessions::Listener& listener)
      : setting_(setting),
        journal_(journal),
        listener_(listener),
        limit_(std::max(setting.time_limit, least_time_to_start)) {}

  Ending until_end_of(suite::Worker& worker) {
    while (true) {
      // In this order, so that nothing that it wrote before it died is missed.
      const std::optional<util::Exit> exit = worker.poll();
      while (const std::optional<Json> event = journal_.next()) take(*event);
      if (exit) return ended(*exit, worker.reply());
      if (Clock::now() > since_ + limit_) return timed_out(worker);
      setting_.supervisor.wait(Clock::now() + poll_interval);
    }
  }

 private:
  util::Nanoseconds elapsed() const {
    return std::chrono::nanoseconds(Clock::now() - since_).count();
  }

  void take(const Json& event) {
    const std::string kind = event.at("event");
    unfinished_ = kind == "start" || kind == "import" ? std::optional(event) : std::nullopt;
    const std::chrono::seconds least = kind == "finish" ? least_time_between : least_time_to_import;
    limit_ = kind == "start" ? setting_.time_limit : std::max(setting_.time_limit, least);
    listener_(event);
    since_ = Clock::now();
  }

  Ending ended(util::Exit exit, const std::optional<Json>& reply) const {
    if (reply && reply->contains("error"))
      throw util::Error("cannot use the Python {}: {}", util::quote(setting_.workshop.python()),
                        util::printable(reply->value("error", "")));
    Ending ending{.pytest_status = reply ? reply->value("status", 0) : 0,
                  .duration = elapsed(),
                  .unfinished = unfinished_};
    if (exit.succeeded() && reply && !unfinished_) return ending;
    ending.status = Status::crash;
    ending.reason =
        exit.succeeded() && reply ? "it ended the pytest session" : "pytest " + exit.describe();
    return ending;
  }

  Ending timed_out(const suite::Worker& worker) const {
    Ending ending{.status = Status::timeout,
                  .reason = fmt::format("it was still running after {} s", limit_.count()),
                  .duration = elapsed(),
                  .unfinished = unfinished_};
    worker.ask_for_stacks();
    setting_.supervisor.wait(Clock::now() + time_for_stacks);
    return ending;
  }

  const Sessions::Setting& setting_;
  Journal& journal_;
  const Sessions::Listener& listener_;
  Clock::time_point since_ = Clock::now();
  std::chrono::seconds limit_;
  std::optional<Json> unfinished_;
};

}  // namespace

Ending Sessions::run(std::vector<std::string> arguments, const std::vector<std::string>& wanted,
                     const Listener& listener) {
  suite::Workshop& workshop = setting_.workshop;
  const fs::path journal_path = workshop.scratch_path();
  Journal journal(journal_path);
  arguments.insert(arguments.begin(), {"-o", "cache_dir=" + workshop.scratch_path().native()});
  Json request{{"action", "pytest"},
               {"backend", suite::describe_backend(setting_.profile)},
               {"folder", setting_.directory},
               {"journal", journal_path},
               {"arguments", arguments}};
  if (!wanted.empty()) request["wanted"] = wanted;

  const fs::path log = setting_.logs / fmt::format("worker-{}.log", ++started_);
  const auto worker = workshop.start(std::move(request), setting_.environment, log);
  Ending ending = Watch(setting_, journal, listener).until_end_of(*worker);
  ending.detail = last_words(log);
  return ending;
}

}  // namespace tracevet::integrate
