#include "integrate/upstream/pytest_launcher.hpp"

#include <algorithm>
#include <array>

#include "suite/watchdog.hpp"
#include "suite/worker_log.hpp"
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

std::chrono::seconds limit_after(const std::string& event, std::chrono::seconds limit_of_a_test) {
  if (event == "start") return limit_of_a_test;
  return std::max<std::chrono::seconds>(
      limit_of_a_test, event == "finish" ? least_time_between : least_time_to_import);
}

model::Outcome outcome_of(const suite::Watchdog& worker, bool is_midway) {
  if (worker.has_timed_out()) return worker.timeout("it");
  if (!worker.has_succeeded() || !worker.reply()) return worker.crash("pytest");
  model::Outcome outcome =
      is_midway ? model::Outcome::of(Status::crash, {.code = "session-ended",
                                                     .message = "it ended the pytest session"})
                : model::Outcome();
  outcome.duration = worker.elapsed();
  return outcome;
}

}  // namespace

PytestExit PytestLauncher::run(std::vector<std::string> arguments,
                               const std::vector<std::string>& wanted, const Listener& listener) {
  suite::WorkerLauncher& launcher = options_.launcher;
  const fs::path journal_path = launcher.scratch_path();
  Journal journal(journal_path);
  arguments.insert(arguments.begin(), {"-o", "cache_dir=" + launcher.scratch_path().native()});
  Json request{{"action", "pytest"},
               {"backend", suite::describe_backend(options_.profile)},
               {"folder", options_.directory},
               {"journal", journal_path},
               {"arguments", arguments}};
  if (!wanted.empty()) request["wanted"] = wanted;

  const fs::path log = options_.logs / fmt::format("worker-{}.log", ++started_);
  suite::Watchdog worker(launcher.start(std::move(request), options_.environment, log), log,
                         std::max<std::chrono::seconds>(options_.time_limit, least_time_to_start));
  PytestExit ending;
  for (bool has_ended = false; !has_ended;) {
    options_.supervisor.wait(Clock::now() + poll_interval);
    // In this order, so that nothing that it wrote before it died is missed.
    has_ended = worker.has_ended();
    while (const std::optional<Json> event = journal.next()) {
      const std::string kind = event->at("event");
      ending.unfinished = kind == "start" || kind == "import" ? event : std::nullopt;
      if (!listener(*event)) return {};
      worker.restart(limit_after(kind, options_.time_limit));
      has_ended = worker.has_ended();
    }
  }
  const Json reply = worker.reply().value_or(Json::object());
  if (reply.contains("error")) {
    throw util::Error("cannot use the Python {}: {}", util::quote(launcher.python()),
                      util::printable(reply.value("error", "")));
  }
  ending.pytest_status = reply.value("status", 0);
  ending.outcome = outcome_of(worker, ending.unfinished.has_value());
  ending.outcome.detail = suite::log_tail(log);
  return ending;
}

}  // namespace tracevet::integrate
