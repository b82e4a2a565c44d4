#include "integrate/overlay/library.hpp"

#include <algorithm>
#include <cstring>

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

template <typename Item>
std::vector<Item> SharedLibrary::read(std::uint64_t offset, std::uint64_t bytes) {
  if (offset > size_ || bytes > size_ - offset) refuse("is cut short");
  std::vector<Item> items(bytes / sizeof(Item));
  file_.seekg(static_cast<std::streamoff>(offset));
  file_.read(reinterpret_cast<char*>(items.data()),
             static_cast<std::streamsize>(items.size() * sizeof(Item)));
  if (!file_) refuse("cannot be read");
  return items;
}

SharedLibrary::SharedLibrary(std::filesystem::path path)
    : path_(std::move(path)),
      size_(util::File::open(path_).size()),
      file_(path_, std::ios::binary) {
  if (size_ < sizeof(Elf64_Ehdr)) refuse("is not a shared library");
  const Elf64_Ehdr header = read<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr)).front();
  if (std::memcmp(header.e_ident, "!<arch>", 7) == 0) refuse("is a static library");
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_type != ET_DYN)
    refuse("is not a shared library");
  if (header.e_ident[EI_CLASS] != ELFCLASS64) refuse("is not a 64-bit library");

  sections_ = read<Elf64_Shdr>(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  const auto table = std::ranges::find(sections_, Elf64_Word{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
  if (table == sections_.end() || table->sh_link >= sections_.size())
    refuse("has no table of dynamic symbols");
  symbols_ = read<Elf64_Sym>(table->sh_offset, table->sh_size);
  names_ = read<char>(sections_[table->sh_link].sh_offset, sections_[table->sh_link].sh_size);
  names_.push_back('\0');
}

bool SharedLibrary::exports(const util::Globs& patterns) const {
  return std::ranges::any_of(symbols_, [&](const Elf64_Sym& symbol) {
    return symbol.st_shndx != SHN_UNDEF && util::any_matches(patterns, name_of(symbol));
  });
}

std::optional<std::uint64_t> SharedLibrary::slot_of(std::string_view symbol) {
  const auto found = std::ranges::find_if(
      symbols_, [&](const Elf64_Sym& entry) { return name_of(entry) == symbol; });
  if (found == symbols_.end()) return std::nullopt;
  const auto index = static_cast<std::uint64_t>(found - symbols_.begin());
  // From the end, where the slots of calls are; those before them hold addresses that are taken.
  for (std::size_t at = sections_.size(); at-- > 0;) {
    if (sections_[at].sh_type != SHT_RELA) continue;
    for (const auto& entry : read<Elf64_Rela>(sections_[at].sh_offset, sections_[at].sh_size)) {
      if (ELF64_R_SYM(entry.r_info) == index) return entry.r_offset;
    }
  }
  return std::nullopt;
}

std::string_view SharedLibrary::name_of(const Elf64_Sym& symbol) const {
  return symbol.st_name < names_.size() ? &names_[symbol.st_name] : "";
}

void SharedLibrary::refuse(std::string_view problem) const {
  throw util::Error("{} {}; the overlay needs a Kineto that was built as a shared library",
                    util::quote(path_.native()), problem);
}

}  // namespace tracevet::integrate
