#include "trace/json/event_parser.hpp"

#include <algorithm>
#include <utility>

#include "trace/json/matcher.hpp"

namespace tracevet::trace {
namespace {

/// The length of the text up to its first comma outside any brackets and quotes, or 0.
std::size_t first_element_size(std::span<const char> text) {
  std::ptrdiff_t depth = 0;
  bool is_quoted = false;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char next = text[index];
    if (next == '"') is_quoted = !is_quoted;
    if (is_quoted) {
      index += next == '\\' ? 1 : 0;
    } else if (next == '{' || next == '[') {
      ++depth;
    } else if (next == '}' || next == ']') {
      --depth;
    } else if (next == ',' && depth == 0) {
      return index + 1;
    }
  }
  return 0;
}

}  // namespace

bool EventParser::parse(std::span<char> text, EventRun& run) {
  run.batch.clear();
  run.newlines = 0;
  std::fill_n(text.data() + text.size(), padding, '\0');
  std::size_t offset = 0;
  while (true) {
    offset += take_known(text.subspan(offset), offset, run);
    if (offset == text.size()) return true;
    const std::size_t size = take_new(text.subspan(offset), offset, run);
    if (size == 0) return false;
    offset += size;
  }
}

std::size_t EventParser::take_known(std::span<const char> text, std::size_t offset, EventRun& run) {
  const char* const end = text.data() + text.size();
  Batch& batch = run.batch;
  Matcher matcher(end, encoder_, batch.values);
  Bone* first_bone = skeletons_.first();
  Bone** likeliest = &first_bone;
  for (const char* next = text.data();;) {
    Batch::Entry& event = batch.events.emplace_back();
    event.first_value = static_cast<std::uint32_t>(batch.values.size());
    const char* after = matcher.match(next, *likeliest, event);
    const auto signature = after == nullptr ? std::nullopt : signatures_.find(matcher.spelling);
    if (!signature) {
      batch.values.resize(event.first_value);
      batch.events.pop_back();
      return next - text.data();
    }
    Bone& last = *matcher.spelling.last_bone;
    event.signature = *signature;
    event.place = {.offset = offset + (next - text.data()) + last.indent,
                   .line = 1 + run.newlines + last.indent_newlines};
    run.newlines += matcher.newlines;
    likeliest = &last.likeliest;
    next = after;
  }
}

std::size_t EventParser::take_new(std::span<char> text, std::size_t offset, EventRun& run) {
  const std::span<char> element = text.first(first_element_size(text));
  if (element.empty()) return 0;

  // For a moment, the event is made an array.
  char* const array = element.data() - lead;
  const char before = std::exchange(*array, '[');
  element.back() = ']';
  const ParsedEvent* parsed = strict_parser_.parse({array, lead + element.size()});
  element.back() = ',';
  *array = before;
  if (parsed == nullptr) return 0;

  const std::string_view event(element.data(), element.size());
  const std::string_view indent(event.begin(), std::ranges::find_if_not(event, is_space));
  const std::uint32_t signature = encoder_.signature(parsed->record, parsed->kept);
  run.batch.add(signature, parsed->record, parsed->kept);
  run.batch.events.back().place = {.offset = offset + indent.size(),
                                   .line = 1 + run.newlines + count_newlines(indent)};
  run.newlines += count_newlines(event);
  if (!parsed->gaps.empty()) learn(event, text.data() + text.size(), parsed->gaps, signature);
  return event.size();
}

void EventParser::learn(std::string_view event, const char* end, std::span<const Gap> gaps,
                        std::uint32_t signature) {
  if (skeletons_.is_full()) {
    skeletons_.clear();
    signatures_.clear();
  }
  std::vector<std::int64_t> values;
  Matcher matcher(end, encoder_, values);
  const auto matches = [&] {
    Batch::Entry unused;
    Bone* first_bone = skeletons_.first();
    const char* const start = &event.front();
    if (matcher.match(start, first_bone, unused) != start + event.size()) return false;
    // A name that ends in a backslash can mislead the matcher.
    const std::string_view name = matcher.spelling.name;
    return name.empty() || skim_value(&name.front() - 1) == &name.back() + 2;
  };
  if (!matches()) {
    skeletons_.learn(event, gaps);
    if (!matches()) return;
  }
  signatures_.add(matcher.spelling, signature);
}

}  // namespace tracevet::trace
