#include "integrate/upstream/excuses.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace tracevet::integrate {
namespace {

using model::Severity;
using model::Status;

/// Whether the glob matches the id, or the folder, file, class or function that holds the test.
bool matches_or_holds(const std::string& glob, std::string_view id) {
  for (std::size_t end = 0; end != std::string_view::npos;) {
    end = id.find_first_of(":[/", end + 1);
    if (util::glob_matches(glob, id.substr(0, end))) return true;
  }
  return false;
}

suite::KnownEntry skip_entry(const DisabledTest& disabled) {
  return {.test = disabled.key,
          .action = suite::Action::skip,
          .excuse = {.reason = "disabled by " + disabled.link, .link = disabled.link}};
}

model::Notice out_of_reach(const std::vector<std::string>& names) {
  constexpr std::size_t most_named = 20;
  return {Severity::note,
          fmt::format("{} matched no test of those that were asked for, but may match others: {}",
                      util::count_of(names.size(), "entry"), util::list_some(names, most_named))};
}

}  // namespace

Excuses::Excuses(const std::vector<suite::KnownEntry>& known,
                 const std::vector<DisabledTest>& disabled,
                 const suite::Circumstances& circumstances,
                 const std::map<std::string, bool>& platforms, Skips skips) {
  for (const suite::KnownEntry& entry : known) {
    // A glob matches its own text, so this asks only about dates and circumstances.
    if (entry.applies_to(entry.test, circumstances)) entries_.push_back({entry});
  }
  for (const DisabledTest& entry : disabled) {
    if (entry.holds_on(platforms)) entries_.push_back({skip_entry(entry), entry});
  }
  for (Entry& entry : entries_) {
    if (skips == Skips::honour || entry.known.action != suite::Action::skip) continue;
    entry.known.action = suite::Action::fail;
    entry.known.code = {"*"};
  }
}

std::vector<suite::KnownEntry> Excuses::applicable(const Test& test) const {
  std::vector<suite::KnownEntry> found;
  for (const Entry& entry : entries_) {
    if (entry.covers(test)) found.push_back(entry.known);
  }
  return found;
}

std::vector<model::Notice> Excuses::audit(const Collection& collection,
                                          const std::vector<std::string>& arguments,
                                          const std::vector<model::Result>& results) const {
  std::vector<Test> tests = collection.tests;
  for (const Uncollected& each : collection.uncollected) tests.push_back(each.file);
  std::map<std::string, Status> statuses;
  for (const model::Result& result : results) statuses[result.scenario] = result.status();
  // A test of another shard has no status, and so reads as none that calls for removal.
  const auto has_passed = [&](const Test& test) {
    return statuses[test.id] == Status::unexpected_pass;
  };
  const bool has_whole_files = std::ranges::none_of(
      arguments, [](const std::string& each) { return each.find("::") != std::string::npos; });

  std::vector<model::Notice> notices;
  std::vector<std::string> unreached;
  for (const Entry& entry : entries_) {
    std::vector<Test> covered;
    std::ranges::copy_if(tests, std::back_inserter(covered),
                         [&](const Test& test) { return entry.covers(test); });
    const std::string name = util::quote(entry.known.test);
    const Severity severity = entry.known.excuse.shipped ? Severity::note : Severity::error;
    if (!covered.empty()) {
      if (std::ranges::all_of(covered, has_passed))
        notices.push_back({severity, fmt::format("the entry {} now passes; remove it", name)});
    } else if (has_whole_files && entry.is_in_reach(collection)) {
      notices.push_back({severity, fmt::format("the entry {} matches no test; remove it", name)});
    } else {
      unreached.push_back(name);
    }
  }
  if (!unreached.empty()) notices.push_back(out_of_reach(unreached));
  return notices;
}

bool Excuses::Entry::covers(const Test& test) const {
  return disabled ? disabled->names(test) : matches_or_holds(known.test, test.id);
}

bool Excuses::Entry::is_in_reach(const Collection& collection) const {
  const std::string file = known.test.substr(0, known.test.find("::"));
  const auto is_neighbour = [&](const Test& test) {
    return disabled ? disabled->names_class_of(test) : matches_or_holds(file, test.id);
  };
  if (std::ranges::any_of(collection.tests, is_neighbour)) return true;
  // Nor could any other run collect from a file that is gone.
  std::error_code unknown;
  return !disabled && file.find_first_of("*?") == std::string::npos &&
         !std::filesystem::exists(collection.root / file, unknown);
}

}  // namespace tracevet::integrate
