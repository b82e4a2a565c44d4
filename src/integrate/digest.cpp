#include "integrate/digest.hpp"

#include <algorithm>

#include "util/capture.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

std::vector<std::string> digest_files(std::span<const fs::path> files) {
  constexpr std::size_t most_arguments = 256;
  constexpr std::size_t digits = 64;
  std::vector<std::string> digests;
  while (!files.empty()) {
    const auto batch = files.first(std::min(files.size(), most_arguments));
    files = files.subspan(batch.size());
    std::vector<std::string> command{"sha256sum"};
    for (const fs::path& file : batch) command.push_back(fs::absolute(file));
    const util::Captured done = util::capture(command);
    if (!done.exit.succeeded()) throw util::Error("{}", util::printable(util::trim(done.err)));
    // A backslash starts the line of a file whose name had to be escaped.
    for (const std::string_view line : util::lines_of(done.out))
      digests.emplace_back(line.substr(line.starts_with('\\') ? 1 : 0, digits));
  }
  return digests;
}

}  // namespace

std::string digest_file(const fs::path& file) { return digest_files({&file, 1}).at(0); }

std::string digest_text(std::string_view text) {
  const util::TemporaryFolder folder;
  util::File::create(folder.path() / "text").write(text);
  return digest_file(folder.path() / "text");
}

Listing list_files(const fs::path& folder, std::span<const std::string> paths) {
  Listing listing;
  std::vector<std::string> names;
  std::vector<fs::path> files;
  for (const std::string& name : paths) {
    std::error_code absent;
    const fs::file_status status = fs::symlink_status(folder / name, absent);
    listing[name] = fs::is_symlink(status) ? "-> " + fs::read_symlink(folder / name).native() : "";
    if (!fs::is_regular_file(status)) continue;
    if ((status.permissions() & fs::perms::owner_exec) != fs::perms::none) listing[name] = "x ";
    names.push_back(name);
    files.push_back(folder / name);
  }
  const std::vector<std::string> digests = digest_files(files);
  for (std::size_t index = 0; index < names.size(); ++index)
    listing[names[index]] += digests.at(index);
  return listing;
}

std::string digest_listing(const Listing& listing) {
  std::string text;
  for (const auto& [name, content] : listing)
    text += fmt::format("{1}{0}{2}{0}", '\0', name, content);
  return digest_text(text);
}

}  // namespace tracevet::integrate
