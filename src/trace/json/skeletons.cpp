#include "trace/json/skeletons.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "trace/json/skim.hpp"

namespace tracevet::trace {

Bone::Bone(std::string_view text, const Gap& gap) : use(gap.use), type(gap.type), text_(text) {
  const std::size_t size = std::min(text.size(), sizeof head_);
  std::memcpy(head_.data(), text.data(), size);
  std::memset(mask_.data(), 0xFF, size);
}

Bone* Skeletons::find_or_add(Bone*& ring, std::string_view text, const Gap& gap) {
  constexpr int most_siblings = 64;
  int siblings = 0;
  for (Bone* bone = ring; bone != nullptr && (siblings == 0 || bone != ring); ++siblings) {
    if (bone->is(text, gap)) return bone;
    bone = bone->sibling;
  }
  bytes_ += sizeof(Bone) + text.size();  // Refusals count too, so that a stale ring is replaced.
  if (siblings == most_siblings) return nullptr;
  Bone& added = bones_.emplace_back(text, gap);
  if (ring != nullptr) added.sibling = std::exchange(ring->sibling, &added);
  return ring = &added;
}

void Skeletons::learn(std::string_view event, std::span<const Gap> gaps) {
  std::vector<std::string_view> texts;
  const char* next = event.data();
  for (const Gap& gap : gaps) {
    texts.emplace_back(next, gap.first);
    next = skim_value(gap.first);
    if (next == nullptr) return;
  }
  texts.emplace_back(next, event.data() + event.size());

  Bone* bone = nullptr;
  std::uint64_t newlines = 0;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    bone = find_or_add(index == 0 ? first_ : bone->likeliest, texts[index],
                       index < gaps.size() ? gaps[index] : Gap());
    if (bone == nullptr) return;
    newlines += count_newlines(texts[index]);
  }
  const std::string_view indent = event.substr(0, event.find('{'));
  bone->likeliest = first_;
  bone->newlines = static_cast<std::uint32_t>(newlines);
  bone->indent = static_cast<std::uint32_t>(indent.size());
  bone->indent_newlines = static_cast<std::uint32_t>(count_newlines(indent));
}

void Skeletons::clear() {
  bones_.clear();
  first_ = nullptr;
  bytes_ = 0;
}

}  // namespace tracevet::trace
