#include "check/manual.hpp"

#include "check/expect/judge.hpp"
#include "check/rule.hpp"
#include "check/session/rules.hpp"
#include "util/suggest.hpp"

namespace tracevet::check {
namespace {

model::Topic topic_of(const Rule& rule) {
  model::Topic topic{std::string(rule.id), std::string(rule.summary),
                     std::string(util::trim(rule.explanation))};
  if (rule.tolerance)
    topic.explanation +=
        fmt::format("\n\nDefault tolerance: {}.", util::format_duration(*rule.tolerance));
  for (const Code& code : rule.codes)
    topic.codes.push_back({std::string(code.id), std::string(code.summary), code.severity});
  return topic;
}

}  // namespace

std::vector<model::Topic> describe_rules() {
  std::vector<model::Topic> topics;
  std::ranges::transform(all_rules(), std::back_inserter(topics), topic_of);
  return topics;
}

std::vector<model::Topic> describe_all() {
  std::vector<model::Topic> topics = describe_rules();
  for (const Rule& rule : {expectation_rule(), session_facts_rule(), device_records_rule()})
    topics.push_back(topic_of(rule));
  return topics;
}

model::Topic explain(std::string_view id) {
  const std::vector<model::Topic> topics = describe_all();
  return util::find_named(topics, &model::Topic::name, "rule", id);
}

}  // namespace tracevet::check
