#include "integrate/digest.hpp"

#include <fmt/format.h>

#include "util/sha256.hpp"

namespace tracevet::integrate {

Listing list_files(const std::filesystem::path& folder, std::span<const std::string> paths) {
  Listing listing;
  for (const std::string& name : paths) listing[name] = util::fingerprint(folder / name);
  return listing;
}

std::string digest_listing(const Listing& listing) {
  std::string text;
  for (const auto& [name, content] : listing)
    text += fmt::format("{1}{0}{2}{0}", '\0', name, content);
  return util::sha256(text);
}

}  // namespace tracevet::integrate
