#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <span>

#include "tracers/pti/sdk.hpp"

namespace softdev::xpu {

/// The tool's buffers, of which each thread fills its own. So a record and those that it refers to
/// may be in different buffers, and those come back in no promised order.
class Buffers {
 public:
  /// Asks for a first buffer at once, and refuses callbacks that give one too small for a record.
  pti_result set_callbacks(pti_fptr_buffer_requested request, pti_fptr_buffer_completed complete);
  bool has_callbacks() const;

  void insert(const auto& record, std::uint32_t thread) {
    insert_bytes(std::as_bytes(std::span(&record, 1)), thread);
  }

  void flush();

 private:
  struct Buffer {
    unsigned char* data = nullptr;
    std::size_t size = 0;
    std::size_t used = 0;

    bool is_full() const;
  };

  void insert_bytes(std::span<const std::byte> record, std::uint32_t thread);
  void give_back(Buffer& buffer);

  mutable std::mutex mutex_;
  pti_fptr_buffer_requested request_ = nullptr;
  pti_fptr_buffer_completed complete_ = nullptr;
  std::map<std::uint32_t, Buffer> by_thread_;
};

Buffers& buffers();

}  // namespace softdev::xpu
