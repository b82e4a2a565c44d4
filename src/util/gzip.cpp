#include "util/gzip.hpp"

#include <array>
#include <cstdint>

#include <isa-l/igzip_lib.h>

namespace tracevet::util {

struct GzipWriter::State {
  isal_zstream stream{};
  std::array<std::uint8_t, ISAL_DEF_LVL2_DEFAULT> tables{};
  std::array<char, 64 << 10> block{};
};

GzipWriter::GzipWriter() : state_(std::make_unique<State>()) {
  isal_zstream& stream = state_->stream;
  isal_deflate_init(&stream);
  stream.gzip_flag = IGZIP_GZIP;
  stream.level = 2;
  stream.level_buf = state_->tables.data();
  stream.level_buf_size = ISAL_DEF_LVL2_DEFAULT;
}

GzipWriter::~GzipWriter() = default;

std::string GzipWriter::add(std::string_view text) {
  auto& [stream, tables, block] = *state_;
  // NOLINTNEXTLINE(*-const-cast): ISA-L does not write to its input.
  stream.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  stream.avail_in = static_cast<std::uint32_t>(text.size());
  std::string packed;
  while (stream.avail_in > 0 ||
         (stream.end_of_stream != 0 && stream.internal_state.state != ZSTATE_END)) {
    stream.next_out = reinterpret_cast<std::uint8_t*>(block.data());
    stream.avail_out = static_cast<std::uint32_t>(block.size());
    isal_deflate(&stream);
    packed.append(block.data(), block.size() - stream.avail_out);
  }
  return packed;
}

std::string GzipWriter::finish() {
  state_->stream.end_of_stream = 1;
  return add("");
}

}  // namespace tracevet::util
