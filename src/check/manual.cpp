#include "check/manual.hpp"

#include "check/expect/judge.hpp"
#include "check/rule.hpp"
#include "util/suggest.hpp"

namespace tracevet::check {

std::vector<model::Topic> describe_rules() {
  std::vector<model::Topic> topics;
  for (const Rule& rule : all_rules()) {
    std::string explanation(util::trim(rule.explanation));
    if (rule.tolerance)
      explanation +=
          fmt::format("\n\nDefault tolerance: {}.", util::format_duration(*rule.tolerance));
    topics.push_back({std::string(rule.id), std::string(rule.summary), explanation});
  }
  return topics;
}

model::Topic explain(std::string_view id) {
  std::vector<model::Topic> topics = describe_rules();
  topics.push_back({std::string(expectation_id),
                    "The trace shows what a scenario, or `--expect`, says that it must.",
                    std::string(Expectation::manual())});
  return util::find_named(topics, &model::Topic::name, "rule", id);
}

}  // namespace tracevet::check
