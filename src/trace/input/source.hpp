#pragma once

#include <bit>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace tracevet::trace {

/// A stream of bytes.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// Returns 0 only at the end.
  virtual std::size_t read(std::span<char> into) = 0;
};

/// A source whose next bytes can be seen before they are taken.
class Lookahead final : public Source {
 public:
  explicit Lookahead(std::unique_ptr<Source> source) : source_(std::move(source)) {}

  /// Shows fewer than `at_least` bytes only if no more are left.
  std::string_view peek(std::size_t at_least);
  void skip(std::size_t count) { taken_ += count; }

  std::size_t read(std::span<char> into) override;

 private:
  std::unique_ptr<Source> source_;
  std::string buffer_;
  std::size_t taken_ = 0;
  std::size_t block_ = 4 << 10;  ///< How much is read at once. It grows, if there is that much.
};

/// `bytes` must outlive the result.
std::unique_ptr<Source> open_bytes(std::string_view bytes);

// A decompressor that meets damage describes it in `damage`, and ends its stream there.
std::unique_ptr<Source> inflate_gzip(std::unique_ptr<Lookahead> packed, std::string& damage);
std::unique_ptr<Source> inflate_zlib(std::unique_ptr<Lookahead> packed, std::string& damage);
std::unique_ptr<Source> inflate_zstd(std::unique_ptr<Lookahead> packed, std::string& damage);

/// Yields UTF-8. A lone surrogate comes out as bytes that are not valid.
std::unique_ptr<Source> decode_utf16(std::unique_ptr<Lookahead> text, std::endian order);

}  // namespace tracevet::trace
