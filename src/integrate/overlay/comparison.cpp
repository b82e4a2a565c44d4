#include "integrate/overlay/comparison.hpp"

#include <algorithm>

#include "integrate/installation.hpp"
#include "integrate/overlay/library.hpp"
#include "suite/out_folder.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {
namespace {

suite::RunOptions in_subfolder(suite::RunOptions options, const char* name) {
  options.out = std::filesystem::path(options.out) / name;
  return options;
}

/// Takes out of the options each back end that PyTorch's own Kineto was not built for.
std::vector<std::string> drop_foreign_backends(const backend::Registry& registry,
                                               suite::RunOptions& options) {
  const SharedLibrary own(locate_pytorch(options.python, util::Supervisor()).library);
  std::vector<std::string> dropped;
  std::erase_if(options.backends, [&](const std::string& name) {
    const util::Globs& symbols = registry.named(name).integration.kineto_symbols;
    if (symbols.empty() || own.exports(symbols)) return false;
    dropped.push_back(name);
    return true;
  });
  return dropped;
}

model::RunReport run_stock(const backend::Registry& registry, const OverlayOptions& overlay,
                           suite::RunOptions options, const Job& job,
                           std::vector<model::Notice>& notices) {
  if (!overlay.baseline.empty()) {
    options.on_stage("running with the baseline");
    return run_overlaid(registry, {overlay.baseline, overlay.headers}, options, job);
  }
  const std::vector<std::string> dropped = drop_foreign_backends(registry, options);
  if (!dropped.empty()) {
    notices.push_back(
        {model::Severity::note, fmt::format("PyTorch's own Kineto cannot run {}, so each failure "
                                            "there that is not known counts as new; "
                                            "--baseline names a build without the change",
                                            util::join(dropped, " or "))});
    if (options.backends.empty()) return {};
  }
  options.on_stage("running with the stock library");
  return job(options);
}

}  // namespace

model::Results run_or_compare(const backend::Registry& registry, const OverlayOptions& overlay,
                              const suite::RunOptions& options, const Job& job) {
  if (!overlay.compare && overlay.baseline.empty())
    return run_overlaid(registry, overlay, options, job);
  if (overlay.library.empty())
    throw util::Error("an overlay needs both --kineto LIB and --kineto-headers DIR");
  if (options.fail_fast)
    throw util::Error("a comparison needs both runs whole; leave out --fail-fast");
  if (!overlay.baseline.empty()) static_cast<void>(SharedLibrary(overlay.baseline));

  // Under torchrun, the results are rank 0's alone.
  std::optional<suite::OutFolder> out;
  model::RunReport candidate = run_overlaid(
      registry, overlay, in_subfolder(options, "candidate"), [&](const auto& overlaid) {
        if (!options.launch || options.launch->rank == 0)
          out.emplace(options.out).save(model::RunReport{.folder = options.out});
        options.on_stage("running with the candidate");
        return job(overlaid);
      });
  const model::RunReport stock =
      run_stock(registry, overlay, in_subfolder(options, "stock"), job, candidate.notices);
  if (!out) return {};

  model::Comparison comparison = model::compare(candidate, stock);
  comparison.changes.folder = options.out;
  out->save(comparison);
  return comparison;
}

}  // namespace tracevet::integrate
