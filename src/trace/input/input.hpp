#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "trace/input/source.hpp"

namespace tracevet::trace {

enum class Encoding : std::uint8_t { utf8, utf8_with_mark, utf16 };

/// Told how many bytes of a file have been read, and its size: 0 for a pipe.
using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;

/// "-" is standard input.
std::unique_ptr<Source> open_file(const std::filesystem::path& path, Progress progress = {});

/// The bytes of a file, however it was compressed; text comes as UTF-8. Content decides, never a
/// name.
class Input {
 public:
  explicit Input(std::unique_ptr<Source> file);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input() = default;

  /// Fills `into`, unless the text ends first.
  std::size_t read(std::span<char> into);

  /// The same bytes, for a reader that looks ahead.
  Lookahead& bytes() { return *text_; }

  Encoding encoding() const { return encoding_; }
  /// What is wrong with the compression so far, or empty.
  const std::string& damage() const { return damage_; }

 private:
  std::unique_ptr<Lookahead> unpack(std::unique_ptr<Source> file);
  std::unique_ptr<Lookahead> decode(std::unique_ptr<Lookahead> bytes);

  Encoding encoding_ = Encoding::utf8;
  std::string damage_;
  std::unique_ptr<Lookahead> text_;
};

}  // namespace tracevet::trace
