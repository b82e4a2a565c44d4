#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/finding.hpp"

namespace tracevet::model {

/// Text that is not known to be public, and that a failure could not do without.
struct PrivateText {
  std::string place;  ///< The key that it is under, such as "name".
  std::string text;
};

/// It is for a public bug report, so it says nothing that the output does not: not even a path.
struct ReductionReport {
  std::string output;  ///< The file's name, without its folder.
  std::uint64_t bytes = 0;
  std::uint64_t events = 0;
  Finding finding;  ///< As the output has it.
  std::uint64_t original_events = 0;
  std::uint64_t original_count = 0;
  std::string original_message;  ///< Empty if it would give away a name.
  std::string backend;
  std::map<std::string, std::string> versions;
  bool anonymous = true;
  std::vector<PrivateText> private_texts;
  std::vector<std::string> notes;
  std::string repeat;  ///< The shell command that shows the finding.
};

}  // namespace tracevet::model
