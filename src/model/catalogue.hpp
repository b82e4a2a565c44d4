#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "model/finding.hpp"

namespace tracevet::model {

/// One of the ways to break a rule.
struct TopicCode {
  std::string name;
  std::string summary;
  Severity severity = Severity::error;
};

/// A rule, scenario or back end, as `list` and `explain` show it.
struct Topic {
  std::string name;
  std::string summary;
  std::string explanation;  ///< Markdown.
  /// Of a back end that can be run, its profile's `[torch]` table, which the pytest plugin reads.
  std::map<std::string, std::variant<std::string, std::vector<std::string>>> torch;
  std::map<std::string, std::string> environment;
  std::vector<TopicCode> codes;  ///< Of a rule.
};

struct Catalogue {
  std::string subject;  ///< "rules", "scenarios" or "backends".
  std::vector<Topic> topics;
};

}  // namespace tracevet::model
