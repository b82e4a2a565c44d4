#include "suite/doctor.hpp"

#include <cstdlib>

#include "suite/probe.hpp"

namespace tracevet::suite {
namespace {

using Warnings = std::vector<std::string>;

/// tracevet sets these itself, but a pytest that is started by hand goes without.
void check_test_variables(const backend::Profile& profile, bool is_built, Warnings& warnings) {
  for (const auto& [name, value] : profile.integration.test_variables) {
    const char* actual = std::getenv(name.c_str());
    const bool is_set = actual != nullptr && actual == value;
    if (is_built && !is_set) {
      warnings.push_back(
          fmt::format("this is a {} build, but {} is {}; tracevet sets it for what it runs, and "
                      "PyTorch's tests need {}={} elsewhere too",
                      profile.name, name,
                      actual == nullptr ? "not set" : fmt::format("'{}'", actual), name, value));
    } else if (is_set && !is_built) {
      warnings.push_back(fmt::format(
          "{}={} is set, but this is no {} build; unset it, or PyTorch's tests will expect one",
          name, value, profile.name));
    }
  }
}

void check_tools(const model::Facts& facts, const model::BackendFacts& backend,
                 const backend::Profile& profile, Warnings& warnings) {
  const std::string library = profile.torch->text("collectives");
  if (!library.empty() && backend.collectives.empty()) {
    warnings.push_back(
        fmt::format("PyTorch was built without {}, so collectives are unsupported on {}", library,
                    backend.name));
  }
  if (profile.torch->text("compiler") == "triton" && facts.triton_version.empty()) {
    warnings.push_back(fmt::format("Triton is not installed, so torch.compile is unsupported on {}",
                                   backend.name));
  }
}

}  // namespace

model::DoctorReport examine(const backend::Registry& registry, const Demands& demands,
                            const std::string& python) {
  const util::Supervisor supervisor;
  WorkerLauncher launcher(python, {{"TRACEVET_FAULT", ""}});
  model::DoctorReport report{.facts = probe(launcher, supervisor, demands.to_probe()).facts};
  if (const auto obstacle = demands.obstacle(report.facts))
    report.notices.push_back({model::Severity::error, *obstacle});

  Warnings warnings;
  for (const model::BackendFacts& backend : report.facts.backends) {
    if (!demands.wants(backend.name)) continue;
    const backend::Profile& profile = registry.named(backend.name);
    if (!demands.names_backends() && is_missed(backend, profile))
      warnings.push_back(fmt::format("{} cannot be tested: {}", backend.name, backend.reason));
    check_test_variables(profile, backend.built, warnings);
    if (backend.available) check_tools(report.facts, backend, profile, warnings);
  }
  for (std::string& warning : warnings)
    report.notices.push_back({model::Severity::warning, std::move(warning)});
  return report;
}

bool is_missed(const model::BackendFacts& facts, const backend::Profile& profile) {
  return !facts.available &&
         (facts.built || (profile.torch->adds_device() && !profile.torch->needs_overlay));
}

}  // namespace tracevet::suite
