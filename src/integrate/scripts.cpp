#include "integrate/scripts.hpp"

#include <fstream>

#include <fmt/format.h>

#include "util/glob.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

/// Without their quotes. An `=` ends one too, as in -DCMAKE_TOOLCHAIN_FILE=/opt/cross.cmake.
std::vector<std::string> words_of_bash(std::string_view text) {
  constexpr std::string_view separators = " \t\n;|&()<>=";
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char next : text) {
    if (quote == 0 ? next == '"' || next == '\'' : next == quote) {
      quote = quote == 0 ? next : '\0';
    } else if (next == '\n' || (quote == 0 && separators.find(next) != std::string_view::npos)) {
      quote = 0;  // A comment may have left one open.
      words.emplace_back();
    } else {
      words.back() += next;
    }
  }
  return words;
}

/// Commands name logs and products too, which change with each build.
bool is_script(const fs::path& path) {
  std::error_code unknown;
  if (!path.is_absolute() || !fs::is_regular_file(path, unknown)) return false;
  if (util::any_matches({"*.sh", "*.bash", "*.py", "*.cmake", "*.mk", "*/Makefile"}, path.native()))
    return true;
  std::ifstream file(path);
  return file.get() == '#' && file.get() == '!';
}

}  // namespace

std::vector<std::string> scripts_named_in(const std::vector<std::string>& commands,
                                          const Settings& settings) {
  const Variables folders{{"HOME", variable("HOME")},
                          {"TRACEVET_CONFIG_DIR", settings.config_file.parent_path()},
                          {"TRACEVET_CANDIDATE", settings.candidate},
                          {"TRACEVET_HOST", settings.checkout}};
  std::vector<std::string> scripts;
  for (std::string& word : words_of_bash(util::join(commands, "\n"))) {
    if (word.starts_with("~/")) word.replace(0, 1, "$HOME");
    for (const auto& [name, folder] : folders) {
      if (folder.empty()) continue;
      const std::string prefix = fmt::format("{}/", folder);
      word = util::replace_all(word, fmt::format("${}/", name), prefix);
      word = util::replace_all(word, fmt::format("${{{}}}/", name), prefix);
    }
    if (is_script(word)) scripts.push_back(fs::canonical(word));
  }
  return scripts;
}

}  // namespace tracevet::integrate
