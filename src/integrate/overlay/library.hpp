#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <elf.h>

#include "util/glob.hpp"

namespace tracevet::integrate {

/// The dynamic symbols of a 64-bit ELF shared library, read without loading it.
class SharedLibrary {
 public:
  /// Throws Error if the file is anything else.
  explicit SharedLibrary(std::filesystem::path path);

  /// Whether it exports a symbol whose mangled name matches one of these.
  bool exports(const util::Globs& patterns) const;
  /// Where the dynamic loader writes the address that the library calls for a symbol, counted from
  /// where it is loaded. Nothing if those calls were settled when it was linked.
  std::optional<std::uint64_t> slot_of(std::string_view symbol);

 private:
  template <typename Item>
  std::vector<Item> read(std::uint64_t offset, std::uint64_t bytes);
  std::string_view name_of(const Elf64_Sym& symbol) const;
  [[noreturn]] void refuse(std::string_view problem) const;

  std::filesystem::path path_;
  std::uint64_t size_;
  std::ifstream file_;
  std::vector<Elf64_Shdr> sections_;
  std::vector<Elf64_Sym> symbols_;
  std::vector<char> names_;
};

}  // namespace tracevet::integrate
