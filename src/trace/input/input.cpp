#include "trace/input/input.hpp"

#include "util/file.hpp"

namespace tracevet::trace {
namespace {

class FileSource final : public Source {
 public:
  FileSource(util::File file, Progress progress)
      : file_(std::move(file)), size_(file_.size()), progress_(std::move(progress)) {}

  std::size_t read(std::span<char> into) override {
    const std::size_t count = file_.read(into);
    done_ += count;
    if (progress_) progress_(done_, size_);
    return count;
  }

 private:
  util::File file_;
  std::uint64_t size_;
  std::uint64_t done_ = 0;
  Progress progress_;
};

bool is_zstd(std::string_view start) {
  const bool is_skippable_frame =
      start.size() >= 4 && (start[0] & 0xF0) == 0x50 && start.substr(1, 3) == "\x2a\x4d\x18";
  return start.starts_with("\x28\xb5\x2f\xfd") || is_skippable_frame;
}

}  // namespace

std::unique_ptr<Source> open_file(const std::filesystem::path& path, Progress progress) {
  return std::make_unique<FileSource>(util::File::open(path), std::move(progress));
}

Input::Input(std::unique_ptr<Source> file) : text_(decode(unpack(std::move(file)))) {}

std::unique_ptr<Lookahead> Input::unpack(std::unique_ptr<Source> file) {
  // Uploads get compressed a second time. The bound stops a file that unpacks to itself.
  constexpr int most_layers = 4;
  auto bytes = std::make_unique<Lookahead>(std::move(file));
  for (int layer = 0; layer < most_layers; ++layer) {
    const std::string_view start = bytes->peek(4);
    const bool is_gzip = start.starts_with("\x1f\x8b");
    if (!is_gzip && !is_zstd(start)) break;
    const auto inflate = is_gzip ? inflate_gzip : inflate_zstd;
    bytes = std::make_unique<Lookahead>(inflate(std::move(bytes), damage_));
  }
  return bytes;
}

std::unique_ptr<Lookahead> Input::decode(std::unique_ptr<Lookahead> bytes) {
  const std::string_view start = bytes->peek(3);
  if (start.starts_with("\xef\xbb\xbf")) {
    encoding_ = Encoding::utf8_with_mark;
    bytes->skip(3);
    return bytes;
  }
  // Without a mark, the zero half of the first character gives UTF-16 away.
  const bool marked = start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff");
  if (!marked && (start.size() < 2 || (start[0] == 0) == (start[1] == 0))) return bytes;
  const bool is_big = start[0] == 0 || start[0] == '\xfe';
  encoding_ = Encoding::utf16;
  if (marked) bytes->skip(2);
  return std::make_unique<Lookahead>(
      decode_utf16(std::move(bytes), is_big ? std::endian::big : std::endian::little));
}

std::size_t Input::read(std::span<char> into) {
  std::size_t filled = 0;
  while (filled < into.size()) {
    const std::size_t count = text_->read(into.subspan(filled));
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

}  // namespace tracevet::trace
