#include "ci/plan/file_list.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

#include <nlohmann/json.hpp>

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace tracevet::ci {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

/// Git puts a name that has unusual bytes in double quotes, with C's escapes.
std::string unquote(std::string_view line) {
  if (line.size() < 2 || !line.starts_with('"') || !line.ends_with('"')) return std::string(line);
  constexpr std::string_view letters = "abtnvfr";  // For the bytes from 7 on.
  constexpr std::size_t octal_digits = 3;
  line = line.substr(1, line.size() - 2);
  std::string name;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] != '\\' || at + 1 == line.size()) {
      name += line[at];
      continue;
    }
    const std::string_view escape = line.substr(++at, octal_digits);
    unsigned char byte = escape.front();
    if (const std::size_t letter = letters.find(escape.front()); letter != std::string::npos) {
      byte = static_cast<unsigned char>('\a' + letter);
    } else if (const auto [end, error] = std::from_chars(escape.begin(), escape.end(), byte, 8);
               error == std::errc()) {
      at += end - escape.begin() - 1;
    }
    name += static_cast<char>(byte);
  }
  return name;
}

bool is_there(std::string_view name) {
  std::error_code unknown;
  return fs::exists(fs::symlink_status(name, unknown));
}

[[noreturn]] void refuse(std::string_view item, std::string_view remedy) {
  constexpr std::size_t longest_shown = 100;
  throw util::Error("--changed lists {}; {}", util::quote(util::shorten(item, longest_shown)),
                    remedy);
}

constexpr std::string_view plain_remedy = "give one path a line, as `git diff --name-only` does";

Names split_at(std::string_view text, std::string_view separator) {
  return util::split_at_nul(util::replace_all(text, separator, std::string_view("\0", 1)));
}

/// Paths, or the objects that GitHub's API and `gh` have for files.
void add_from_json(const nlohmann::json& json, Names& names) {
  if (json.is_string()) return names.push_back(json);
  if (json.is_array()) {
    for (const nlohmann::json& item : json) add_from_json(item, names);
    return;
  }
  bool is_known = false;
  for (const char* key : {"files", "path", "filename", "previous_filename"}) {
    if (!json.contains(key) || json.at(key).is_null()) continue;
    add_from_json(json.at(key), names);
    is_known = true;
  }
  if (!is_known) refuse(json.dump(), "give a JSON list of paths");
}

/// Each page of an answer is a document of its own.
Names read_json(const std::string& text) {
  Names names;
  std::istringstream stream(text);
  try {
    for (nlohmann::json json; !(stream >> std::ws).eof();) {
      stream >> json;
      add_from_json(json, names);
    }
  } catch (const nlohmann::json::exception&) {
    refuse(text, "that is not valid JSON");
  }
  return names;
}

/// What `--name-status`, `--raw` and `--numstat` put before a path, with the tab.
const util::Regex& diff_columns() {
  static const util::Regex columns(
      R"(^((:+[0-9a-f .]+ )?[ACDMRTUXB]+\d{0,3}(\t|$)|(\d+\t\d+|-\t-)\t))");
  return columns;
}

/// As `git status --short` writes it, even if the first line has lost its indent.
bool is_status(std::string_view item) {
  static const util::Regex status(R"(^([ MTADRCU]?[ MTADRCUm?]|\?\?|!!|##) +\S)");
  return status.is_found_in(item) && !util::trim(item.substr(0, 2)).empty();
}

std::string_view after_status(std::string_view item) {
  if (item.starts_with("?? ") && (item.ends_with('/') || item.ends_with("/\"")))
    refuse(item, "name each file in that folder, as `git status --short -uall` does");
  return item.starts_with("## ") ? "" : item.substr(item.find_first_not_of(' ', 2));
}

/// Drops the columns, and leaves the fields that are paths.
Names after_columns(std::string_view item) {
  const bool has_counts = item.front() == '-' || (item.front() >= '0' && item.front() <= '9');
  const Names fields = split_at(item, "\t");
  return {fields.begin() + (has_counts ? 2 : 1), fields.end()};
}

Names read_nul_separated(std::string_view text) {
  const Names items = util::split_at_nul(text);
  if (items.size() > 2 &&
      std::ranges::all_of(items, [](const auto& one) { return one.size() == 1; }))
    refuse(items.front(), "it seems to be UTF-16 with no byte-order mark; save it as UTF-8");
  Names names;
  for (const std::string& item : items) {
    if (diff_columns().is_found_in(items.front()) && diff_columns().is_found_in(item)) {
      std::ranges::move(after_columns(item), std::back_inserter(names));
    } else if (is_status(items.front()) && is_status(item) && !is_there(item)) {
      names.emplace_back(after_status(item));
    } else if (item != "\n") {
      names.push_back(item);
    }
  }
  return names;
}

/// Git does not quote a name for its spaces, so "a.c b.c" could be one name too.
bool may_be_several(const std::string& line, bool is_alone) {
  static const util::Regex after_extension(R"(\.[A-Za-z]\w*[ ,;] *\S*[./])");
  if (after_extension.is_found_in(line)) return true;
  const Names words = split_at(util::replace_all(line, ",", " "), " ");
  return is_alone && std::ranges::any_of(words, [&](const std::string& word) {
           std::error_code unknown;
           return word != line && fs::is_regular_file(word, unknown);
         });
}

/// A name as git or a person writes it.
std::string read_name(std::string_view written, bool is_alone) {
  // Such as a patch, `--stat`, `--summary`, the long `git status`, a list with bullets, or colours.
  static const util::Regex other_form(
      R"([\x00-\x1f]|^["']|^[-*+] |^diff --git |^@@ | \| +(\d|Bin)| => |^[a-z ]+:  | mode \d{6} |)"
      R"(^[12u] \S\S [NS]|^(fatal|error): |^[A-Za-z]:[\\/]|^[\[{(].*[./,].*[\]})]$)");
  static const util::Regex quoted(R"(^("\C*"|'\C*')$)");
  if (is_there(written)) return std::string(written);
  const std::string_view name = util::trim(written);
  static const util::Regex several(R"([^\\]["'][ ,]+["'])");
  if (quoted.is_found_in(name) && !several.is_found_in(name))
    return name.front() == '"' ? unquote(name) : std::string(name.substr(1, name.size() - 2));
  if (other_form.is_found_in(name) || may_be_several(std::string(name), is_alone))
    refuse(name, fmt::format("{}; put a name in double quotes if this is one", plain_remedy));
  return util::replace_all(util::replace_all(name, "\\\\", "/"), "\\", "/");
}

Names read_lines(std::string_view text) {
  Names lines = split_at(util::replace_all(text, "\r", "\n"), "\n");
  std::erase_if(lines, [](const std::string& line) { return util::trim(line).empty(); });
  const bool has_statuses = std::ranges::all_of(lines, is_status);
  Names names;
  for (const std::string& line : lines) {
    Names written{line};
    if (line.find('\t') != std::string::npos && diff_columns().is_found_in(line)) {
      written = after_columns(line);
    } else if (is_status(line) && !is_there(line) && (has_statuses || line[2] == ' ')) {
      written = split_at(after_status(line), " -> ");
    }
    for (const std::string& name : written)
      names.push_back(read_name(name, lines.size() == 1 && name == line));
  }
  return names;
}

}  // namespace

std::vector<std::string> read_file_list(const std::string& path) {
  static const util::Regex json(R"(^\s*(\[\s*(["'{\]]|\\")|\{\s*["}]))");
  const std::string text = util::read_text(path);
  Names names = text.find('\0') != std::string::npos ? read_nul_separated(text)
                : json.is_found_in(text)             ? read_json(text)
                                                     : read_lines(text);
  std::erase(names, "");
  for (std::string& name : names) {
    while (name.starts_with("./")) name.erase(0, 2);
    // It would match no pattern, and so quietly select nothing.
    if (name.starts_with('/') || name.starts_with("../"))
      refuse(name, "give paths from the top of the repository, one a line");
  }
  return names;
}

}  // namespace tracevet::ci
