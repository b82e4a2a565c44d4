#include "report/cause_text.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "report/finding_text.hpp"
#include "report/phrases.hpp"
#include "util/text.hpp"

namespace tracevet::report {
namespace {

using util::count_of;
using util::printable;

/// "  label:  text", broken after commas to fit a terminal.
std::string field(std::string_view label, std::string_view text) {
  constexpr std::size_t width = 90;
  std::string lines = fmt::format("  {:<8}", fmt::format("{}:", label));
  for (std::size_t end = 0;
       text.size() > width && (end = text.rfind(", ", width)) != std::string_view::npos;) {
    lines += fmt::format("{},\n          ", printable(text.substr(0, end)));
    text.remove_prefix(end + 2);
  }
  return lines + printable(text) + '\n';
}

/// A stack begins with what matters, and a traceback or a log ends with it.
std::string evidence_text(const model::Outcome& outcome) {
  constexpr std::size_t most_lines = 16;
  const std::vector<std::string_view> stack = util::lines_of(outcome.stack);
  const std::vector<std::string_view> detail = util::lines_of(outcome.detail);
  return quoted_lines(std::span(stack).first(std::min(stack.size(), most_lines))) +
         quoted_lines(std::span(detail).last(std::min(detail.size(), most_lines)));
}

}  // namespace

std::string reach_of(const model::Cause& cause) {
  constexpr std::size_t most_names = 70;
  std::set<std::string> backends;
  std::set<std::string> scenarios;
  for (const model::Result* result : cause.results) {
    backends.insert(backend_of(*result));
    scenarios.insert(result->scenario);
  }
  return fmt::format("{} on {}: {}", count_of(cause.results.size(), "result"),
                     util::join(std::vector(backends.begin(), backends.end()), ", "),
                     util::list_some(std::vector(scenarios.begin(), scenarios.end()), most_names));
}

std::string consequences_of(const model::Cause& cause) {
  std::vector<std::string> parts;
  for (const auto& [rule, count] : cause.consequences) {
    parts.push_back(rule == "expectation" ? count_of(count, "missed expectation")
                                          : count_of(count, "finding") + " of " + rule);
  }
  return util::join(parts, ", ");
}

std::string cause_text(const model::Cause& cause, const util::Palette& paint) {
  constexpr std::size_t most_examples = 3;
  const model::Result& result = *cause.smallest;
  model::Finding example = cause.example;
  example.examples.resize(std::min(example.examples.size(), most_examples));
  std::string text = finding_text(example, paint);
  if (cause.has_evidence) text += evidence_text(result.outcome);
  text += field("hit", reach_of(cause));
  if (!cause.consequences.empty()) text += field("caused", consequences_of(cause));
  if (result.status() == model::Status::flaky)
    text += field("flaky", result.title() + " failed so on only some of its attempts");
  if (!result.verdict.before.empty()) text += field("before", result.verdict.before);
  if (cause.has_evidence && !result.outcome.folder.empty())
    text += fmt::format("  files:  {}\n", printable(result.outcome.folder));
  if (!result.repeat.empty()) text += fmt::format("  repeat: {}\n", printable(result.repeat));
  return text;
}

std::string causes_text(std::span<const model::Cause> causes, const util::Palette& paint) {
  constexpr std::size_t most_in_full = 10;
  constexpr std::size_t line_width = 160;
  const std::size_t in_full = std::min(causes.size(), most_in_full);
  std::string text;
  for (const model::Cause& cause : causes.first(in_full)) text += cause_text(cause, paint) + '\n';
  for (const model::Cause& cause : causes.subspan(in_full)) {
    const std::size_t others = cause.results.size() - 1;
    text += printable(fmt::format("{}{}: {}", cause.smallest->title(),
                                  others == 0 ? "" : fmt::format(" and {} more", others),
                                  util::shorten(cause.example.headline(), line_width))) +
            '\n';
  }
  return causes.size() > in_full ? text + "--verbose shows these in full\n\n" : text;
}

std::vector<model::Difference> folded_differences(const model::DiffReport& diff) {
  using Key = std::pair<model::Aspect, std::string>;
  std::map<Key, std::vector<const model::Difference*>> alike;
  for (const model::Difference& each : diff.differences) {
    if (each.scope.empty()) return diff.differences;
    // Results whose statuses differ in different ways have nothing in common.
    const std::string how = each.aspect == model::Aspect::statuses ? readings_of(each) : "";
    if (!each.is_explained) alike[{each.aspect, each.subject + how}].push_back(&each);
  }
  std::vector<std::vector<const model::Difference*>> groups;
  groups.reserve(alike.size());
  for (auto& [key, group] : alike) groups.push_back(std::move(group));
  std::ranges::stable_sort(groups, {}, [](const auto& group) {
    return std::pair(group.front()->aspect, ~group.size());
  });

  std::vector<model::Difference> folded;
  for (const auto& group : groups) {
    model::Difference& first = folded.emplace_back(*group.front());
    first.detail =
        fmt::format("in {}{}{}{}", first.scope,
                    group.size() > 1 ? fmt::format(", and {} more", group.size() - 1) : "",
                    first.detail.empty() ? "" : ": ", first.detail);
    first.scope.clear();
  }
  return folded;
}

}  // namespace tracevet::report
