#pragma once

#include <string>
#include <vector>

namespace tracevet::model {

/// A rule, scenario or back end, as `list` and `explain` show it.
struct Topic {
  std::string name;
  std::string summary;
  std::string explanation;  ///< Markdown.
};

struct Catalogue {
  std::string subject;  ///< "rules", "scenarios" or "backends".
  std::vector<Topic> topics;
};

}  // namespace tracevet::model
