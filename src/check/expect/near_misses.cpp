#include "check/expect/near_misses.hpp"

#include "util/sort.hpp"
#include "util/text.hpp"

namespace tracevet::check {
namespace {

constexpr std::size_t text_width = 72;

std::string name_and_class(Selector& selector, Event event) {
  std::string name = util::shorten(event.name(), text_width);
  if (event.kind() != Kind::kernel) return name;
  return fmt::format("{} ({})", name, name_of(selector.classes().of(event)));
}

/// Empty if the name and class show it already.
std::string why_it_failed(Selector& selector, const Term& filter, Event event) {
  if (filter.property == Property::name) return "";
  if (filter.property == Property::kernel_class && event.kind() == Kind::kernel) return "";
  if (filter.property == Property::under) return ", but not " + filter.text;
  const std::string key =
      filter.property == Property::arg
          ? "arg." + filter.arg_key
          : std::string(property_names.at(static_cast<std::size_t>(filter.property)));
  const std::optional<std::string> value = selector.value_of(filter, event);
  return value ? fmt::format(", with {}={}", key, util::shorten(*value, text_width))
               : ", with no " + key;
}

}  // namespace

std::vector<NearMiss> near_misses(Selector& selector, const Clause& clause, Event scope) {
  std::map<std::string, NearMiss> groups;
  const auto add = [&](Event event, const std::string& text, std::ptrdiff_t filters_passed) {
    NearMiss& group = groups[text];
    if (group.count == 0) group = {.text = text, .filters_passed = filters_passed, .first = event};
    if (event.start() < group.first.start()) group.first = event;
    ++group.count;
  };
  for (const Event event : selector.candidates(clause.subject, scope)) {
    if (const Term* failed = selector.failed_filter(clause, event)) {
      add(event, name_and_class(selector, event) + why_it_failed(selector, *failed, event),
          failed - clause.filters.data());
    } else {
      add(event, name_and_class(selector, event), std::ssize(clause.filters));
    }
  }
  if (groups.empty()) {
    for (const Event event : selector.candidates(Subject::event, scope)) {
      const std::string_view kind = backend::kind_names.at(static_cast<std::size_t>(event.kind()));
      // A whole trace has too many names to list.
      add(event,
          scope ? fmt::format("{} {}", kind, name_and_class(selector, event))
                : fmt::format("{} events", kind),
          0);
    }
  }

  std::vector<NearMiss> ranked;
  ranked.reserve(groups.size());
  for (auto& entry : groups) ranked.push_back(std::move(entry.second));
  util::sort_by(ranked,
                [](const NearMiss& one) { return std::pair(-one.filters_passed, ~one.count); });
  return ranked;
}

std::vector<model::Example> lines_of(std::span<const NearMiss> groups, std::size_t most) {
  const std::size_t shown = groups.size() > most ? most - 1 : groups.size();
  std::vector<model::Example> lines;
  for (const NearMiss& group : groups.first(shown)) {
    lines.push_back(
        {fmt::format("{} × {}", util::with_commas(group.count), group.text), group.first.place()});
  }
  if (shown == groups.size()) return lines;
  std::uint64_t others = 0;
  for (const NearMiss& group : groups.subspan(shown)) others += group.count;
  lines.push_back({fmt::format("{} more, of {}", util::with_commas(others),
                               util::count_of(groups.size() - shown, "other name")),
                   groups[shown].first.place()});
  return lines;
}

}  // namespace tracevet::check
