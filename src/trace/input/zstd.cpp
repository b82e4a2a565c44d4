#include <new>

#include <zstd.h>
#include <zstd_errors.h>

#include "trace/input/source.hpp"

namespace tracevet::trace {
namespace {

class ZstdSource final : public Source {
 public:
  ZstdSource(std::unique_ptr<Lookahead> packed, std::string& damage)
      : packed_(std::move(packed)), damage_(damage) {
    if (!context_) throw std::bad_alloc();
    // Accepts files made with `zstd --long`.
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  std::size_t read(std::span<char> into) override {
    ZSTD_outBuffer output{into.data(), into.size(), 0};
    while (output.pos == 0 && !ended_) {
      const std::string_view next = packed_->peek(1);
      if (next.empty() && !in_frame_) break;
      ZSTD_inBuffer input{next.data(), next.size(), 0};
      const std::size_t status = ZSTD_decompressStream(context_.get(), &output, &input);
      packed_->skip(input.pos);

      in_frame_ = status != 0;
      if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) throw std::bad_alloc();
      if (ZSTD_isError(status) != 0) {
        fail("the zstd data is corrupt");
      } else if (in_frame_ && next.empty() && output.pos == 0) {
        fail("the zstd data ends early");
      }
    }
    return output.pos;
  }

 private:
  void fail(std::string_view cause) {
    if (damage_.empty()) damage_ = cause;
    ended_ = true;
  }

  std::unique_ptr<Lookahead> packed_;
  std::string& damage_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool in_frame_ = false;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<Source> inflate_zstd(std::unique_ptr<Lookahead> packed, std::string& damage) {
  return std::make_unique<ZstdSource>(std::move(packed), damage);
}

}  // namespace tracevet::trace
