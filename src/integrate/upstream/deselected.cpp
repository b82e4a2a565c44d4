#include "integrate/upstream/deselected.hpp"

#include <algorithm>
#include <map>

#include "integrate/upstream/bash_array.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {
namespace {

constexpr std::string_view deselect_option = "--deselect";

std::string_view without_option(std::string_view word) {
  if (!word.starts_with(deselect_option)) return word;
  return util::trim(word.substr(std::min(deselect_option.size() + 1, word.size())));
}

/// Lines may come straight from a command line.
std::string_view bare_id(std::string_view line) {
  if (line.ends_with('\\')) line = util::trim(line.substr(0, line.size() - 1));
  line = without_option(line);
  const bool is_quoted = line.size() > 1 && line.front() == line.back() &&
                         (line.front() == '"' || line.front() == '\'');
  return is_quoted ? line.substr(1, line.size() - 2) : line;
}

/// One within a test's parameters is part of its id.
std::size_t start_of_comment(std::string_view line) {
  if (line.starts_with('#')) return 0;
  const std::size_t first = line.find(" #");
  return line.find('[') < first ? line.find(" #", line.find(']')) : first;
}

std::vector<ListLine> lines_of_plain_list(std::string_view text) {
  std::vector<ListLine> lines;
  for (const std::string_view whole : util::lines_of(text)) {
    const std::string_view line = util::trim(whole);
    const std::size_t split = std::min(start_of_comment(line), line.size());
    lines.push_back({.number = lines.size() + 1, .comment = std::string(line.substr(split))});
    if (const std::string_view id = bare_id(util::trim(line.substr(0, split))); !id.empty())
      lines.back().words.emplace_back(id);
  }
  return lines;
}

bool is_named_for_deselecting(const BashArray& array) {
  return util::lower_case(array.name).find("deselect") != std::string::npos;
}

bool holds_a_node_id(const BashArray& array) {
  const auto is_id = [](const std::string& word) { return word.find(".py") != std::string::npos; };
  return std::ranges::any_of(
      array.lines, [&](const ListLine& line) { return std::ranges::any_of(line.words, is_id); });
}

/// A script also has arrays of other things, such as the flags of a build.
std::vector<ListLine> lines_of_script(const std::vector<BashArray>& arrays,
                                      const std::string& file) {
  const bool has_named = std::ranges::any_of(arrays, is_named_for_deselecting);
  std::map<std::string, std::vector<ListLine>> lists;
  for (const BashArray& array : arrays) {
    if (!(has_named ? is_named_for_deselecting(array) : holds_a_node_id(array))) continue;
    if (!array.problem.empty())
      throw util::Error("cannot read {} at {}:{}", array.name, file, array.problem);
    std::vector<ListLine>& list = lists[array.name];
    if (!array.appends) list.clear();
    list.insert(list.end(), array.lines.begin(), array.lines.end());
    list.emplace_back();  // A comment is no reason for the ids of the next array.
  }
  if (!has_named && lists.size() != 1) {
    throw util::Error("{} has {} of node ids; name the one to read DESELECTED_TESTS", file,
                      lists.empty() ? "no array" : "several arrays");
  }
  std::vector<ListLine> lines;
  for (const auto& [name, list] : lists) lines.insert(lines.end(), list.begin(), list.end());
  return lines;
}

std::string_view text_of_comment(std::string_view comment) {
  return util::trim(comment.substr(std::min(comment.find_first_not_of("# "), comment.size())));
}

std::string first_link(std::string_view reason) {
  const std::size_t start = reason.find("https://");
  if (start == std::string_view::npos) return {};
  const std::string_view link = reason.substr(start, reason.find(' ', start) - start);
  return std::string(link.substr(0, link.find_last_not_of(".,:;)") + 1));
}

}  // namespace

std::vector<suite::KnownEntry> read_deselected(const std::filesystem::path& file) {
  const std::string text = util::read_text(file);
  const std::string name = util::printable(file.native());
  const std::vector<BashArray> arrays = find_bash_arrays(text);
  std::vector<suite::KnownEntry> entries;
  std::string heading;
  bool is_in_heading = false;
  for (const ListLine& line :
       arrays.empty() ? lines_of_plain_list(text) : lines_of_script(arrays, name)) {
    const std::string_view comment = text_of_comment(line.comment);
    const bool is_heading = line.words.empty() && !line.comment.empty();
    if (line.words.empty())
      heading = is_heading && is_in_heading ? fmt::format("{} {}", heading, comment) : comment;
    is_in_heading = is_heading;

    std::string reason(comment.empty() ? util::trim(heading) : comment);
    if (reason.empty()) reason = "deselected in " + file.filename().native();
    for (const std::string& word : line.words) {
      if (word == deselect_option) continue;
      entries.push_back({.test = std::string(without_option(word)),
                         .action = suite::Action::skip,
                         .excuse = {.reason = reason, .link = first_link(reason)}});
      if (entries.back().names_pytest_tests()) continue;
      throw util::Error("{}:{}: {} is no node id; write it as test_file.py::Class::test_name", name,
                        line.number, util::quote(word));
    }
  }
  return entries;
}

}  // namespace tracevet::integrate
