#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/run_report.hpp"

namespace tracevet::report::html {

/// What a page's tables and panels may take, leaving the rest of 5 MB to its frame.
constexpr std::size_t content_budget = 4'400'000;

struct Page {
  bool fails = false;
  std::string verdict;  ///< One word.
  std::string tally;
  std::vector<std::pair<std::string, std::string>> sources;  ///< A path, and what it is.
  std::vector<model::Notice> notices;
  std::string content;  ///< Markup; all else is text.
};

/// The whole file, with its style and script.
std::string frame(const Page& page);

}  // namespace tracevet::report::html
