#include "integrate/overlay/binding.hpp"

#include <array>

#include "integrate/overlay/library.hpp"
#include "suite/probe.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

struct Entrance {
  const char* symbol;
  const char* name;
};

/// The first makes the profiler, and all later calls reach it through the second.
constexpr std::array entrances{Entrance{"libkineto_init", "libkineto_init"},
                               Entrance{"_ZN9libkineto3apiEv", "libkineto::api()"}};

suite::Json slots_in(const fs::path& library, const fs::path& candidate) {
  SharedLibrary pytorch(library);
  suite::Json slots;
  for (const auto& [symbol, name] : entrances) {
    const auto slot = pytorch.slot_of(symbol);
    if (!slot) {
      throw util::Error(
          "PyTorch's calls cannot bind to {}: {} was linked so that nothing can replace {}; use "
          "another build of PyTorch, or `tracevet integrate`",
          util::quote(candidate.native()), util::quote(library.native()), name);
    }
    slots[symbol] = *slot;
  }
  return slots;
}

const char* remedy(const fs::path& candidate, const char* symbol) {
  return SharedLibrary(candidate).exports({symbol})
             ? "see that nothing else is preloaded, and that this Python passes LD_PRELOAD on"
             : "the candidate does not export it; build Kineto shared, with visible symbols";
}

}  // namespace

void prove_binding(const fs::path& candidate, const Installation& pytorch,
                   const std::string& python, const Variables& environment) {
  const util::Supervisor supervisor;
  suite::WorkerLauncher launcher(python, environment);
  const suite::Json reply = suite::ask(launcher, supervisor,
                                       {{"action", "bind"},
                                        {"library", pytorch.library},
                                        {"slots", slots_in(pytorch.library, candidate)}});
  if (reply.contains("error")) {
    throw util::Error(
        "PyTorch does not start with {} preloaded: {}; see that `ldd` finds all that it needs",
        util::quote(candidate.native()), util::printable(reply.value("error", "")));
  }
  for (const auto& [symbol, name] : entrances) {
    const std::string target = reply.at("targets").at(symbol);
    std::error_code unknown;
    if (fs::equivalent(target, candidate, unknown)) continue;
    throw util::Error("PyTorch's calls do not bind to {}, as {} comes from {}: {}",
                      util::quote(candidate.native()), name, util::quote(target),
                      remedy(candidate, symbol));
  }
}

}  // namespace tracevet::integrate
