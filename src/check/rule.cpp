#include "check/rule.hpp"

namespace tracevet::check {

namespace rules {
#define RULE(name) \
  namespace name { \
  Rule rule();     \
  }
#include "check/rules/index.inc"
#undef RULE
}  // namespace rules

std::span<const Rule> all_rules() {
  static const std::vector<Rule> all{
#define RULE(name) rules::name::rule(),
#include "check/rules/index.inc"
#undef RULE
  };
  return all;
}

}  // namespace tracevet::check
