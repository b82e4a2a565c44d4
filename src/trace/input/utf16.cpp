#include "trace/input/source.hpp"
#include "util/utf8.hpp"

namespace tracevet::trace {
namespace {

class Utf16Source final : public Source {
 public:
  Utf16Source(std::unique_ptr<Lookahead> text, std::endian order)
      : text_(std::move(text)), high_byte_(order == std::endian::big ? 0 : 1) {}

  std::size_t read(std::span<char> into) override {
    if (taken_ == decoded_.size()) decode_more();
    const std::size_t count = decoded_.copy(into.data(), into.size(), taken_);
    taken_ += count;
    return count;
  }

 private:
  void decode_more() {
    const std::string_view bytes = text_->peek(4);
    std::u16string units(bytes.size() / 2, 0);
    for (std::size_t index = 0; index < units.size(); ++index) {
      const auto high = static_cast<unsigned char>(bytes[(2 * index) + high_byte_]);
      const auto low = static_cast<unsigned char>(bytes[(2 * index) + 1 - high_byte_]);
      units[index] = static_cast<char16_t>((high << 8U) | low);
    }
    // Its other half has not been read yet.
    if (units.size() > 1 && util::is_high_surrogate(units.back())) units.pop_back();
    text_->skip(2 * units.size());
    decoded_ = util::utf16_to_utf8(units);
    taken_ = 0;
  }

  std::unique_ptr<Lookahead> text_;
  std::size_t high_byte_;
  std::string decoded_;
  std::size_t taken_ = 0;
};

}  // namespace

std::unique_ptr<Source> decode_utf16(std::unique_ptr<Lookahead> text, std::endian order) {
  return std::make_unique<Utf16Source>(std::move(text), order);
}

}  // namespace tracevet::trace
