#include "trace/input/source.hpp"

#include <utility>

namespace tracevet::trace {

std::string_view Lookahead::peek(std::size_t at_least) {
  constexpr std::size_t block = 128 << 10;
  while (buffer_.size() - taken_ < at_least) {
    buffer_.erase(0, std::exchange(taken_, 0));
    const std::size_t held = buffer_.size();
    buffer_.resize(held + block);
    buffer_.resize(held + source_->read(std::span(buffer_).subspan(held)));
    if (buffer_.size() == held) break;
  }
  return std::string_view(buffer_).substr(taken_);
}

std::size_t Lookahead::read(std::span<char> into) {
  if (taken_ == buffer_.size()) return source_->read(into);
  const std::size_t count = buffer_.copy(into.data(), into.size(), taken_);
  skip(count);
  return count;
}

}  // namespace tracevet::trace
