#include <cstdint>

#include <fmt/format.h>
#include <isa-l/igzip_lib.h>

#include "trace/input/source.hpp"

namespace tracevet::trace {
namespace {

enum class Wrapper : std::uint8_t { gzip, zlib };

class DeflateSource final : public Source {
 public:
  DeflateSource(std::unique_ptr<Lookahead> packed, Wrapper wrapper, std::string& damage)
      : packed_(std::move(packed)), wrapper_(wrapper), damage_(damage) {}

  std::size_t read(std::span<char> into) override {
    std::size_t produced = 0;
    while (produced == 0 && !ended_ && (in_member_ || start_member())) produced = inflate(into);
    return produced;
  }

 private:
  bool start_member() {
    // Tape and block devices pad a file with zeros.
    while (wrapper_ == Wrapper::gzip && packed_->peek(1).starts_with('\0')) packed_->skip(1);
    // ISA-L must see a member's header in one piece.
    constexpr std::size_t longest_header = 80 << 10;
    const std::string_view next = packed_->peek(longest_header);
    if (wrapper_ == Wrapper::gzip ? next.starts_with("\x1f\x8b") : !next.empty()) {
      isal_inflate_init(&state_);
      state_.crc_flag = wrapper_ == Wrapper::gzip ? ISAL_GZIP : ISAL_ZLIB;
      in_member_ = true;
    } else if (!next.empty()) {
      fail("other bytes follow the {} data");
    }
    return in_member_;
  }

  std::size_t inflate(std::span<char> into) {
    const std::string_view input = packed_->peek(1);
    // NOLINTNEXTLINE(*-const-cast): ISA-L does not write to its input.
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input.data()));
    state_.avail_in = static_cast<std::uint32_t>(input.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(into.data());
    state_.avail_out = static_cast<std::uint32_t>(into.size());
    const int status = isal_inflate(&state_);
    packed_->skip(input.size() - state_.avail_in);
    const std::size_t produced = into.size() - state_.avail_out;

    in_member_ = state_.block_state != ISAL_BLOCK_FINISH;
    if (status == ISAL_INCORRECT_CHECKSUM) {
      fail("the {} checksum does not match");
    } else if (status < 0) {
      fail("the {} data is corrupt");
    } else if (in_member_ && input.empty() && produced == 0) {
      fail("the {} data ends early");
    }
    return produced;
  }

  void fail(std::string_view cause) {
    if (damage_.empty())
      damage_ = fmt::format(fmt::runtime(cause), wrapper_ == Wrapper::gzip ? "gzip" : "zlib");
    ended_ = true;
  }

  std::unique_ptr<Lookahead> packed_;
  Wrapper wrapper_;
  std::string& damage_;
  inflate_state state_{};
  bool in_member_ = false;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<Source> inflate_gzip(std::unique_ptr<Lookahead> packed, std::string& damage) {
  return std::make_unique<DeflateSource>(std::move(packed), Wrapper::gzip, damage);
}

std::unique_ptr<Source> inflate_zlib(std::unique_ptr<Lookahead> packed, std::string& damage) {
  return std::make_unique<DeflateSource>(std::move(packed), Wrapper::zlib, damage);
}

}  // namespace tracevet::trace
