#include "suite/machine.hpp"

#include <algorithm>
#include <functional>
#include <sstream>

#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::suite {
namespace {

std::vector<std::string> owners_of(const std::string& fault, const backend::Registry& registry) {
  std::vector<std::string> owners;
  std::vector<std::string_view> faults;
  for (const backend::Profile& profile : registry.profiles()) {
    if (profile.faults.contains(fault)) owners.push_back(profile.name);
    for (const auto& each : profile.faults) faults.emplace_back(each.first);
  }
  if (owners.empty()) throw util::Error("{}", util::unknown_name("fault", fault, faults));
  return owners;
}

bool can_inject(const backend::Profile& profile, const std::string& fault) {
  return profile.faults.contains(fault) ||
         (profile.torch && std::ranges::count(profile.torch->faults, fault) > 0);
}

bool meets(const model::BackendFacts& backend, const Hardware& hardware) {
  // The probe too drops the features that follow a colon.
  const std::string wanted = hardware.architecture.substr(0, hardware.architecture.find(':'));
  return (hardware.architecture.empty() || util::glob_matches(wanted, backend.architecture)) &&
         (hardware.warp_size == 0 || hardware.warp_size == backend.warp_size);
}

/// Describes `actual` by the traits that are required.
std::string describe(const Hardware& actual, const Hardware& required) {
  std::vector<std::string> parts;
  if (!required.architecture.empty())
    parts.push_back(actual.architecture.empty()
                        ? "no known architecture"
                        : "architecture " + util::printable(actual.architecture));
  if (required.warp_size > 0)
    parts.push_back(actual.warp_size == 0 ? "no known warp size"
                                          : fmt::format("warp size {}", actual.warp_size));
  return util::join(parts, " and ");
}

/// As options. The host works even where it was not probed.
std::string working_backends(const model::Facts& facts) {
  std::string options = "--backend cpu";
  for (const model::BackendFacts& backend : facts.backends) {
    if (backend.available && backend.name != "cpu") options += " --backend " + backend.name;
  }
  return options;
}

}  // namespace

Demands::Demands(const backend::Registry& registry, std::vector<std::string> backends,
                 const std::string& faults, Hardware hardware)
    : registry_(registry), named_(std::move(backends)), hardware_(std::move(hardware)) {
  std::istringstream list(faults);
  for (std::string fault; std::getline(list, fault, ',');) {
    const std::vector<std::string> owners = owners_of(fault, registry);
    if (named_.empty()) named_ = owners;
    for (const std::string& name : named_) {
      if (!can_inject(registry.named(name), fault))
        throw util::Error("the {} back end has no fault {}; use --backend {}", name,
                          util::quote(fault), owners.front());
    }
  }
  for (const std::string& name : named_) {
    if (!registry.named(name).torch) {
      throw util::Error(
          "the {} back end cannot be run, as its profile has no [torch] table; use `tracevet "
          "check` on its traces",
          name);
    }
  }
}

bool Demands::wants(const std::string& backend) const {
  return named_.empty() || std::ranges::count(named_, backend) > 0;
}

Profiles Demands::to_probe() const {
  // A run on the CPU of a GPU machine must still find the GPU that is required.
  const bool seeks_hardware = hardware_.is_required() && !names_accelerator();
  Profiles profiles;
  for (const backend::Profile& profile : registry_.profiles()) {
    if (profile.torch &&
        (wants(profile.name) || (seeks_hardware && profile.torch->is_real_accelerator())))
      profiles.push_back(&profile);
  }
  return profiles;
}

std::optional<std::string> Demands::obstacle(const model::Facts& facts) const {
  if (auto broken = broken_simulator(facts)) return broken;
  for (const model::BackendFacts& backend : facts.backends) {
    if (names_backends() && wants(backend.name) && !backend.available)
      return fmt::format(
          "the {} back end is {}: {}", backend.name,
          registry_.named(backend.name).torch->simulated ? "unsupported here" : "not available",
          util::printable(backend.reason));
  }
  if (std::ranges::none_of(facts.backends, &model::BackendFacts::available))
    return "no back end is available; see why with `tracevet doctor`";
  return wrong_hardware(facts);
}

std::optional<std::string> Demands::broken_simulator(const model::Facts& facts) const {
  const bool has_accelerator = std::ranges::any_of(facts.backends, [&](const auto& each) {
    return each.available && is_real_accelerator(each.name);
  });
  if (has_accelerator && !names_backends()) return std::nullopt;
  for (const model::BackendFacts& backend : facts.backends) {
    // Of a PyTorch that cannot have the device, the probe says that it was not built.
    if (backend.built && !backend.available &&
        registry_.named(backend.name).torch->uses_soft_device()) {
      return fmt::format("the simulated back end {} is broken: {}; to test without it, use {}",
                         backend.name, util::printable(backend.reason), working_backends(facts));
    }
  }
  return std::nullopt;
}

bool Demands::is_real_accelerator(const std::string& backend) const {
  return registry_.named(backend).torch->is_real_accelerator();
}

bool Demands::names_accelerator() const {
  return std::ranges::any_of(named_, [&](const auto& name) { return is_real_accelerator(name); });
}

std::optional<std::string> Demands::wrong_hardware(const model::Facts& facts) const {
  std::vector<model::BackendFacts> subjects = facts.backends;
  std::erase_if(subjects, [](const auto& each) { return !each.available; });
  const auto is_real = [&](const auto& each) { return is_real_accelerator(each.name); };
  const bool has_accelerator = std::ranges::any_of(subjects, is_real);
  if (has_accelerator) {
    std::erase_if(subjects, std::not_fn(is_real));
  } else {
    subjects.resize(1);  // The host, since simulated devices are listed last.
  }
  for (const model::BackendFacts& subject : subjects) {
    if (meets(subject, hardware_)) continue;
    return fmt::format(
        "this is the wrong machine: it must have {}, but {}its {} device has {}; use another, or "
        "change --expect-arch, --expect-warp-size, their "
        "keys in [run], EXPECTED_ROCM_ARCH or EXPECTED_WARP_SIZE",
        describe(hardware_, hardware_), has_accelerator ? "" : "it has no accelerator, and ",
        subject.name, describe({subject.architecture, subject.warp_size}, hardware_));
  }
  return std::nullopt;
}

}  // namespace tracevet::suite
