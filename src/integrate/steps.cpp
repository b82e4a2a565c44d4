#include "integrate/steps.hpp"

#include "suite/worker_log.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/owned_folder.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;
using util::Clock;

namespace {

constexpr std::chrono::milliseconds glance_interval{500};

/// If tracevet is killed, only its own child dies with it. The watcher then ends the compilers,
/// which would otherwise go on writing to a checkout that the next start is putting back.
constexpr const char* launcher = R"(
  ( (while kill -0 $$ 2>/dev/null; do sleep 0.5; done; kill -KILL 0) & )
  cd -- "$1" && exec bash -e -o pipefail -c "$2")";

std::string quoted_end_of(const fs::path& log) {
  const std::string tail = suite::log_tail(log);
  std::string text;
  for (const std::string_view line : util::lines_of(tail))
    text += "\n  | " + util::printable(util::shorten(line, 300));
  return text;
}

util::OwnedFolder log_folder(const fs::path& folder, std::string names = "*") {
  static const util::Regex log(
      R"(^\d\d+-(setup|fetch|checkout|submodules|prepare|build|install)\.log$)");
  return {folder, [](const fs::path& file) { return log.is_found_in(file.filename().native()); },
          std::move(names)};
}

}  // namespace

void Steps::remove_old_logs() const {
  if (fs::exists(logs_)) log_folder(logs_).clear();
}

void Steps::mask_last_log() const {
  const fs::path log = list_.back().log;
  const util::OwnedFolder::Claim claim(log_folder(logs_, log.filename()));
  util::write_file(log, util::read_own_file(log));
}

void Steps::run(const std::string& name, const std::string& line, const fs::path& folder) {
  const fs::path log = logs_ / fmt::format("{:02}-{}.log", list_.size() + 1, name);
  const util::OwnedFolder::Claim claim(log_folder(logs_, log.filename()));
  time({.name = name, .command = line, .log = log}, [&] {
    util::Process process({.arguments = {"bash", "-c", launcher, name, folder, line}, .log = log});
    std::optional<util::Exit> exit;
    while (!(exit = process.poll())) {
      if (supervisor_.wait(Clock::now() + glance_interval)) continue;
      const std::string tail = suite::log_tail(log);
      observer_.on_activity(tail.substr(tail.find_last_of("\r\n") + 1));
    }
    if (!exit->succeeded()) {
      throw util::Error("the {} step failed, as `{}` {}; its log is {}{}", name,
                        util::printable(util::shorten(line, 200)), exit->describe(),
                        util::quote(log.native()), quoted_end_of(log));
    }
  });
}

void Steps::perform(const std::string& name, const std::string& description,
                    const std::function<void()>& work) {
  time({.name = name, .command = description}, work);
}

void Steps::reuse(const std::string& name, const std::string& description) {
  list_.push_back({.name = name, .status = model::StepStatus::reused, .command = description});
  observer_.on_end(list_.back());
}

void Steps::time(model::Step step, const std::function<void()>& work) {
  // A request to stop must not wait for a step that never sleeps.
  supervisor_.wait(Clock::now());
  observer_.on_start(step);
  const Clock::time_point start = Clock::now();
  const auto finish = [&](model::StepStatus status) {
    step.status = status;
    step.duration = std::chrono::nanoseconds(Clock::now() - start).count();
    list_.push_back(step);
    observer_.on_end(step);
  };
  try {
    work();
  } catch (...) {
    finish(model::StepStatus::failed);
    throw;
  }
  finish(model::StepStatus::done);
}

}  // namespace tracevet::integrate
