#include "stand_in/redirect.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <span>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <c10/util/Exception.h>
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stand_in/crash_report.hpp"

namespace softdev {
namespace {

// NOLINTBEGIN(performance-no-int-to-ptr, *-union-access): ELF keeps addresses as numbers.

/// A loaded library's tables, as the dynamic loader reads them.
class LoadedLibrary {
 public:
  explicit LoadedLibrary(const char* path) {
    void* const handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    TORCH_CHECK(
        handle != nullptr && dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map_)) == 0, path,
        " is not loaded");
  }

  /// The slots of calls, or else those of addresses that are taken.
  std::span<const Elf64_Rela> relocations(bool of_calls) const {
    return {table<Elf64_Rela>(of_calls ? DT_JMPREL : DT_RELA),
            value(of_calls ? DT_PLTRELSZ : DT_RELASZ) / sizeof(Elf64_Rela)};
  }

  const Elf64_Sym* symbols() const { return table<Elf64_Sym>(DT_SYMTAB); }
  const char* names() const { return table<char>(DT_STRTAB); }

  /// The page stays writable.
  void write(const Elf64_Rela& slot, const void* target) const {
    const std::uintptr_t address = map_->l_addr + slot.r_offset;
    void* const page = reinterpret_cast<void*>(address - (address % getpagesize()));
    TORCH_CHECK(mprotect(page, 1, PROT_READ | PROT_WRITE) == 0, "the imports of ", map_->l_name,
                " cannot be written to");
    *reinterpret_cast<const char**>(address) = static_cast<const char*>(target) + slot.r_addend;
  }

 private:
  std::uintptr_t value(Elf64_Sxword tag) const {
    const Elf64_Dyn* entry = map_->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
    return entry->d_un.d_val;
  }

  template <typename Item>
  const Item* table(Elf64_Sxword tag) const {
    return reinterpret_cast<const Item*>(value(tag));  // glibc has added the library's address.
  }

  const link_map* map_ = nullptr;
};

// NOLINTEND(performance-no-int-to-ptr, *-union-access)

std::vector<std::string> words_of(std::string_view text) {
  std::istringstream words{std::string(text)};
  return {std::istream_iterator<std::string>(words), {}};
}

/// A function that gives up, saying that `name` was called.
const void* trap_for(const char* name) {
  constexpr std::size_t most = 128;
  static std::vector<std::string> reasons;
  static constexpr auto traps = []<std::size_t... Index>(std::index_sequence<Index...>) {
    return std::array{+[] { give_up(reasons[Index]); }...};
  }(std::make_index_sequence<most>());

  TORCH_CHECK(reasons.size() < most, "the stand-in lacks over ", most, " of Kineto's imports");
  reasons.push_back("Kineto called " + std::string(name) + ", which the stand-in lacks");
  return reinterpret_cast<const void*>(traps.at(reasons.size() - 1));
}

}  // namespace

void redirect_imports(const char* importer, void* stand_in, std::string_view prefixes,
                      std::string_view kept) {
  const auto is_covered = [starts = words_of(prefixes),
                           spared = words_of(kept)](std::string_view name) {
    return std::ranges::any_of(starts,
                               [&](const auto& start) { return name.starts_with(start); }) &&
           std::ranges::find(spared, name) == spared.end();
  };
  const LoadedLibrary library(importer);
  const Elf64_Sym* const symbols = library.symbols();
  const char* const names = library.names();

  for (const bool of_calls : {true, false}) {
    for (const Elf64_Rela& slot : library.relocations(of_calls)) {
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(slot.r_info)];
      const char* const name = names + symbol.st_name;
      if (symbol.st_name == 0 || symbol.st_shndx != SHN_UNDEF || !is_covered(name)) continue;
      if (const void* namesake = dlsym(stand_in, name)) {
        library.write(slot, namesake);
      } else if (of_calls || ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) {
        library.write(slot, trap_for(name));
      }
    }
  }
}

}  // namespace softdev
