#include "ci/settings/triggers.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "ci/settings/values.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace tracevet::ci {
namespace {

constexpr std::string_view everything = "**";

Filter read_refs(const config::Table& on, std::string_view key) {
  static const util::Regex unfit(R"([ ~^:]|\\[^+!]|^!?(/|refs/(heads|tags)/)|[/.]$)");
  Filter filter = read_filter(on, key);
  for (std::size_t item = 0; item < filter.size(); ++item) {
    if (unfit.is_found_in(filter[item].text()))
      on.fail(key, item, R"(no branch or tag has such a name; write it as "main" or "release/**")");
  }
  return filter;
}

void override_filter(Filter& filter, const config::Table& on, std::string_view key) {
  if (on.type_of(key) == config::Table::Type::boolean) {
    filter.clear();
    if (on.boolean(key) == true) filter.emplace_back(std::string(everything));
  } else if (on.has(key)) {
    filter = read_refs(on, key);
  }
}

bool is_cron(const std::string& text) {
  constexpr std::array values{"[0-5]?\\d", "[01]?\\d|2[0-3]", "0?[1-9]|[12]\\d|3[01]",
                              "0?[1-9]|1[0-2]|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC",
                              "[0-6]|SUN|MON|TUE|WED|THU|FRI|SAT"};
  std::vector<std::string> fields;
  for (const char* value : values) {
    const std::string item = fmt::format(R"((\*|({0})(-({0}))?)(/[1-9]\d*)?)", value);
    fields.push_back(fmt::format("{0}(,{0})*", item));
  }
  return util::Regex(fmt::format("(?i)^{}$", util::join(fields, " "))).is_found_in(text);
}

std::vector<std::string> read_schedule(const config::Table& on) {
  if (on.type_of("schedule") == config::Table::Type::boolean && on.boolean("schedule") == false)
    return {};
  std::vector<std::string> schedule = read_list(on, "schedule");
  for (std::size_t item = 0; item < schedule.size(); ++item) {
    if (!is_cron(schedule[item])) {
      on.fail(
          "schedule", item,
          "a schedule is minute, hour, day, month and weekday in UTC, such as \"30 3 * * 1-5\"");
    }
  }
  return schedule;
}

/// One list's exclusions must not hide what the other lets through, so unequal lists lose them.
void cover_filter(Filter& filter, const Filter& other) {
  if (other.empty() || std::ranges::equal(filter, other, {}, &Pattern::text, &Pattern::text))
    return;
  if (filter.empty() || is_everything(other)) {
    filter = other;
  } else if (!is_everything(filter)) {
    std::erase_if(filter, std::mem_fn(&Pattern::excludes));
    for (const Pattern& pattern : other) {
      if (!pattern.excludes() && std::ranges::count(filter, pattern.text(), &Pattern::text) == 0)
        filter.push_back(pattern);
    }
  }
}

}  // namespace

Triggers Triggers::overridden_by(const config::Table& on) const {
  on.allow_only({"pull_request", "merge_queue", "branches", "tags", "schedule", "manual"});
  Triggers result = *this;
  override_filter(result.pull_request, on, "pull_request");
  override_filter(result.merge_queue, on, "merge_queue");
  override_filter(result.branches, on, "branches");
  override_filter(result.tags, on, "tags");
  if (on.has("schedule")) result.schedule = read_schedule(on);
  result.manual = on.boolean("manual").value_or(manual);
  return result;
}

void Triggers::cover(const Triggers& others) {
  cover_filter(pull_request, others.pull_request);
  cover_filter(merge_queue, others.merge_queue);
  cover_filter(branches, others.branches);
  cover_filter(tags, others.tags);
  for (const std::string& cron : others.schedule) {
    if (std::ranges::count(schedule, cron) == 0) schedule.push_back(cron);
  }
  manual = manual || others.manual;
}

bool Triggers::empty() const {
  return pull_request.empty() && merge_queue.empty() && branches.empty() && tags.empty() &&
         schedule.empty() && !manual;
}

bool is_everything(const Filter& filter) {
  return filter.size() == 1 && filter.front().text() == everything;
}

}  // namespace tracevet::ci
