#include "integrate/upstream/collection.hpp"

#include <algorithm>
#include <set>

#include "suite/watchdog.hpp"
#include "util/error.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;
using suite::Json;

namespace {

constexpr int pytest_internal_error = 3;
constexpr int pytest_usage_error = 4;

Test test_of(const Json& json) {
  return {json.at("id"), json.at("file").get<std::string>(), json.value("selector", "")};
}

fs::path file_of(const std::string& argument, const fs::path& directory) {
  return fs::weakly_canonical(directory / argument.substr(0, argument.find("::")));
}

void add_uncollected(Collection& collection, const Json& event, model::Outcome outcome) {
  const Test file = test_of(event);
  const auto is_same = [&](const Uncollected& each) { return each.file.id == file.id; };
  if (std::ranges::none_of(collection.uncollected, is_same))
    collection.uncollected.push_back({file, std::move(outcome)});
}

void take(const Json& event, Collection& collection) {
  if (event.at("event") == "uncollected") add_uncollected(collection, event, outcome_of(event));
  if (event.at("event") != "collected") return;
  collection.root = event.at("root").get<std::string>();
  std::set<std::pair<fs::path, std::string>> seen;
  for (const Json& json : event.at("tests")) {
    Test test = test_of(json);
    if (seen.emplace(test.file, test.selector).second) collection.tests.push_back(std::move(test));
  }
}

/// pytest starts each line of its own complaints with "ERROR", and those of an exception with "E".
std::string complaint_in(const PytestExit& ending) {
  const std::vector<std::string_view> lines = util::lines_of(ending.outcome.detail);
  for (const std::string_view start : {"E  ", "ERROR: "}) {
    for (const std::string_view line : lines) {
      if (line.starts_with(start)) return std::string(util::trim(line.substr(start.size())));
    }
  }
  return lines.empty() ? ending.outcome.reason
                       : fmt::format("{}: {}", ending.outcome.reason, lines.back());
}

[[noreturn]] void refuse(std::string_view cause, const PytestLauncher& pytest) {
  throw util::Error("no tests were collected: {}; see the logs in {}", util::printable(cause),
                    util::quote(pytest.options().logs.native()));
}

}  // namespace

void require_files(const std::vector<std::string>& arguments, const fs::path& directory) {
  for (const std::string& argument : arguments) {
    if (!fs::exists(file_of(argument, directory)))
      throw util::Error("no tests can be collected from {}, which does not exist",
                        util::quote(file_of(argument, directory).native()));
  }
}

Collection collect(PytestLauncher& pytest, std::vector<std::string> arguments) {
  const fs::path& directory = pytest.options().directory;
  Collection collection;
  std::set<std::string> ignored;
  while (!arguments.empty()) {
    std::vector<std::string> words(ignored.begin(), ignored.end());
    words.insert(words.end(), arguments.begin(), arguments.end());
    const PytestExit ending = pytest.run(words, {}, [&](const Json& event) {
      take(event, collection);
      return true;
    });
    if (!ending.unfinished) {
      if (collection.root.empty() || ending.pytest_status == pytest_internal_error ||
          ending.pytest_status == pytest_usage_error)
        refuse(complaint_in(ending), pytest);
      break;
    }
    add_uncollected(collection, *ending.unfinished, ending.outcome);
    const fs::path culprit = test_of(*ending.unfinished).file;
    if (!ignored.insert("--ignore=" + culprit.native()).second)
      refuse(ending.outcome.reason, pytest);
    // pytest ignores no file that it is given by name.
    std::erase_if(arguments, [&](const std::string& argument) {
      return file_of(argument, directory) == fs::weakly_canonical(culprit);
    });
  }

  if (!collection.tests.empty()) return collection;
  if (collection.uncollected.empty()) refuse("pytest found none there", pytest);
  const auto& [file, outcome] = collection.uncollected.front();
  refuse(fmt::format("{}: {}", file.id, outcome.reason), pytest);
}

model::Outcome outcome_of(const Json& event) {
  const auto status =
      util::parse_enum<model::Status>(model::status_names, "status", event.value("status", ""));
  model::Outcome outcome =
      is_failure(status) ? model::Outcome::of(status, suite::failure_in(event))
                         : model::Outcome{.status = status, .reason = event.value("reason", "")};
  outcome.detail = event.value("detail", "");
  outcome.duration = event.at("elapsed");
  return outcome;
}

}  // namespace tracevet::integrate
