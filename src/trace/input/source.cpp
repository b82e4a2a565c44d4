#include "trace/input/source.hpp"

#include <algorithm>
#include <utility>

namespace tracevet::trace {
namespace {

class MemorySource final : public Source {
 public:
  explicit MemorySource(std::string_view bytes) : bytes_(bytes) {}

  std::size_t read(std::span<char> into) override {
    const std::size_t count = bytes_.copy(into.data(), into.size());
    bytes_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view bytes_;
};

}  // namespace

std::unique_ptr<Source> open_bytes(std::string_view bytes) {
  return std::make_unique<MemorySource>(bytes);
}

std::string_view Lookahead::peek(std::size_t at_least) {
  constexpr std::size_t largest_block = 128 << 10;
  while (buffer_.size() - taken_ < at_least) {
    buffer_.erase(0, std::exchange(taken_, 0));
    const std::size_t held = buffer_.size();
    buffer_.resize(held + block_);
    buffer_.resize(held + source_->read(std::span(buffer_).subspan(held)));
    if (buffer_.size() == held) break;
    if (buffer_.size() == held + block_) block_ = std::min(2 * block_, largest_block);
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
