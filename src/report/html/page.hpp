#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/run_report.hpp"

namespace tracevet::report::html {

/// What a page's tables and panels may take, leaving the rest of 5 MB to its frame.
constexpr std::size_t content_budget = 4'200'000;

/// Something named in the page's header, such as a run.
struct Entry {
  std::string name;
  std::string about;
};

/// `content` is markup; all else is text.
struct Page {
  bool fails = false;
  std::string verdict;  ///< One word.
  std::string tally;
  std::vector<Entry> sources;
  std::vector<Entry> steps;
  std::vector<model::Notice> notices;
  std::string content;

  /// Says that there was no room for `count` of something, if there was not.
  void leave_out(std::size_t count, std::string_view noun);
};

/// The whole file, with its style and script.
std::string frame(const Page& page);

/// The search box after any other `controls`. Only the script can filter, so it is what shows them.
std::string filters(std::string_view controls);

}  // namespace tracevet::report::html
