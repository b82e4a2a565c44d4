#include "integrate/upstream/variables.hpp"

#include <algorithm>

#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {
namespace {

bool is_built(const backend::Profile& profile, const model::Facts& facts) {
  const auto found = std::ranges::find(facts.backends, profile.name, &model::BackendFacts::name);
  return found != facts.backends.end() && found->built;
}

}  // namespace

void require_no_contradiction(const backend::Profile& profile) {
  for (const auto& [name, value] : profile.integration.test_variables) {
    const std::string actual = variable(name);
    if (actual.empty() || actual == value) continue;
    throw util::Error("{}={} contradicts a {} build, whose tests need {}; unset it", name,
                      util::printable(actual), profile.name, value);
  }
}

Variables test_variables(const backend::Registry& registry, const model::Facts& facts) {
  Variables variables;
  for (const backend::Profile& profile : registry.profiles()) {
    if (!is_built(profile, facts)) continue;
    require_no_contradiction(profile);
    variables.insert(profile.integration.test_variables.begin(),
                     profile.integration.test_variables.end());
  }
  for (const backend::Profile& profile : registry.profiles()) {
    // What was not probed is not known to be absent.
    if (std::ranges::count(facts.backends, profile.name, &model::BackendFacts::name) == 0) continue;
    for (const auto& [name, value] : profile.integration.test_variables) {
      if (variables.contains(name) || variable(name) != value) continue;
      throw util::Error("{}={} contradicts PyTorch {}, which is no {} build; unset it", name, value,
                        util::printable(facts.torch_version), profile.name);
    }
  }
  return variables;
}

std::map<std::string, bool> platforms_of(const backend::Registry& registry,
                                         const model::Facts& facts) {
  const auto has_mode = [](const std::string& mode) {
    return variable("PYTORCH_TEST_WITH_" + mode) == "1";
  };
  std::map<std::string, bool> platforms{{"linux", true},
                                        {"mac", false},
                                        {"macos", false},
                                        {"win", false},
                                        {"windows", false},
                                        {"asan", has_mode("ASAN")},
                                        {"dynamo", has_mode("DYNAMO")},
                                        {"dynamo_wrapped", has_mode("DYNAMO")},
                                        {"inductor", has_mode("INDUCTOR")},
                                        {"slow", has_mode("SLOW")}};
  for (const backend::Profile& profile : registry.profiles()) {
    if (!profile.integration.platform.empty())
      platforms[profile.integration.platform] |= is_built(profile, facts);
  }
  return platforms;
}

}  // namespace tracevet::integrate
