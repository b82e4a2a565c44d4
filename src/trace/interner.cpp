#include "trace/interner.hpp"

namespace tracevet::trace {

std::size_t Interner::Hash::operator()(TextPair text) const {
  const std::hash<std::string_view> hash;
  return (hash(text.first) * 31) + hash(text.second);
}

Interner::Entry Interner::add(TextPair text) {
  const std::scoped_lock lock(mutex_);
  auto found = ids_.find(text);
  if (found == ids_.end()) {
    const std::string_view kept = storage_.emplace_back(text.first).append(text.second);
    by_id_.push_back({kept.substr(0, text.first.size()), kept.substr(text.first.size())});
    found = ids_.emplace(by_id_.back(), by_id_.size() - 1).first;
  }
  return {found->first, found->second};
}

std::optional<std::uint32_t> Interner::find(TextPair text) const {
  const auto found = ids_.find(text);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace tracevet::trace
