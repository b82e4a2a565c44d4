#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

struct Dwfl;

namespace tracevet::util {

/// What a file does not tell is empty.
struct Symbol {
  std::string function;  ///< Demangled.
  std::string source;    ///< "path:line"
};

/// Looks up addresses in programs and shared libraries, by what those files themselves hold.
class Symbolizer {
 public:
  /// `address` is as the file was linked, wherever it was then loaded.
  Symbol find(std::string_view file, std::uint64_t address);

 private:
  std::map<std::string, std::shared_ptr<Dwfl>> files_;
};

}  // namespace tracevet::util
