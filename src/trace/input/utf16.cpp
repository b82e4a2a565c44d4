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
    decoded_.clear();
    taken_ = 0;
    const std::string_view bytes = text_->peek(4);
    const auto unit_at = [&](std::size_t at) -> char32_t {
      if (at + 2 > bytes.size()) return 0;
      return (static_cast<unsigned char>(bytes[at + high_byte_]) << 8U) |
             static_cast<unsigned char>(bytes[at + 1 - high_byte_]);
    };

    std::size_t at = 0;
    for (; at + 2 <= bytes.size(); at += 2) {
      char32_t character = unit_at(at);
      if (util::is_high_surrogate(character)) {
        if (at > 0 && at + 4 > bytes.size()) break;  // Its other half has not been read yet.
        if (util::is_low_surrogate(unit_at(at + 2))) {
          at += 2;
          character = 0x10000 + ((character - 0xD800) << 10U) + (unit_at(at) - 0xDC00);
        }
      }
      util::append_utf8(decoded_, character);
    }
    text_->skip(at);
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
