#pragma once

#include <string>
#include <string_view>
#include <vector>

// Reads the arrays that a bash script assigns, without running it.

namespace tracevet::integrate {

/// The words of one line of a list. A line with neither words nor a comment is blank.
struct ListLine {
  std::size_t number = 0;
  std::vector<std::string> words;
  std::string comment;  ///< From its `#` on.
};

/// One `NAME=(...)` or `NAME+=(...)`.
struct BashArray {
  std::string name;
  bool appends = false;
  std::vector<ListLine> lines;
  /// "LINE: why", if only running the script could tell what it holds.
  std::string problem;
};

std::vector<BashArray> find_bash_arrays(std::string_view script);

}  // namespace tracevet::integrate
