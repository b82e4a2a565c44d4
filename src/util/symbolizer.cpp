#include "util/symbolizer.hpp"

#include <cstdlib>
#include <filesystem>

#include <cxxabi.h>
#include <elfutils/libdwfl.h>
#include <fmt/format.h>

namespace tracevet::util {
namespace {

std::shared_ptr<Dwfl> open(const std::string& file) {
  // The standard search for separate debug files may ask a server, and take minutes.
  static constexpr Dwfl_Callbacks callbacks{.find_debuginfo = [](auto...) { return -1; }};
  std::shared_ptr<Dwfl> session(dwfl_begin(&callbacks), dwfl_end);
  if (std::error_code unknown; std::filesystem::is_regular_file(file, unknown))
    dwfl_report_elf(session.get(), file.c_str(), file.c_str(), -1, 0, /*add_p_vaddr=*/true);
  dwfl_report_end(session.get(), nullptr, nullptr);
  return session;
}

std::string demangle(const char* name) {
  const std::unique_ptr<char, decltype(&std::free)> plain(
      abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
  return plain && std::string_view(name).starts_with("_Z") ? plain.get() : name;
}

/// Unit by unit, since Clang writes no table of their addresses.
std::string source_of(Dwfl_Module* module, Dwarf_Addr address) {
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
    if (dwarf_haspc(unit, address - bias) != 1) continue;
    Dwarf_Line* line = dwarf_getsrc_die(unit, address - bias);
    const char* path = dwarf_linesrc(line, nullptr, nullptr);
    if (int number = 0; path != nullptr && dwarf_lineno(line, &number) == 0)
      return fmt::format("{}:{}", path, number);
  }
  return "";
}

}  // namespace

Symbol Symbolizer::find(std::string_view file, std::uint64_t address) {
  const auto [entry, is_new] = files_.try_emplace(std::string(file));
  if (is_new) entry->second = open(entry->first);
  Dwfl_Module* module = dwfl_addrmodule(entry->second.get(), address);
  if (module == nullptr) return {};
  const char* name = dwfl_module_addrname(module, address);
  return {name == nullptr ? "" : demangle(name), source_of(module, address)};
}

}  // namespace tracevet::util
