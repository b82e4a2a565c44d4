#include "integrate/integrate.hpp"

#include "integrate/change/overlay_route.hpp"
#include "integrate/source/route.hpp"
#include "suite/out_folder.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {
namespace {

bool may_overlay(const Recipe& recipe, const Options& options) {
  if (options.route != Route::overlay)
    return options.route == Route::quickest && options.part == Part::whole &&
           !recipe.build_kineto.empty();
  if (options.part != Part::whole)
    throw util::Error("--only divides a build of the host; leave it out, or --route overlay");
  if (recipe.build_kineto.empty())
    throw util::Error("an overlay needs 'build_kineto' and 'library' in [integrate]");
  return true;
}

[[noreturn]] void refuse(const Obstacle& obstacle, const Recipe& recipe) {
  throw util::Error(
      "cannot overlay the change, as {}{}{}\n  = {}", util::printable(obstacle.reason),
      obstacle.places.empty() ? "" : '\n' + obstacle.places,
      obstacle.change.empty() ? "" : "\n  = " + obstacle.change,
      recipe.build.empty()
          ? "name another PyTorch with --python, or give [integrate] a host and its 'build'"
          : "leave out --route overlay, to build PyTorch with the change");
}

/// The results, or else why the host has to be built.
std::variant<model::Integration, Obstacle> overlay_or_refuse(const backend::Registry& registry,
                                                             const check::Checker& checker,
                                                             const Settings& settings,
                                                             const Options& options) {
  try {
    auto result = test_by_overlay(registry, checker, settings, options);
    const auto* obstacle = std::get_if<Obstacle>(&result);
    if (obstacle != nullptr && (options.route == Route::overlay || settings.recipe.build.empty()))
      refuse(*obstacle, settings.recipe);
    return result;
  } catch (const util::Error& error) {
    if (!options.dry_run) suite::OutFolder::note_failure(options.run.out, error.what());
    throw;
  }
}

}  // namespace

model::Integration integrate(const backend::Registry& registry, const check::Checker& checker,
                             const Settings& settings, const Options& options) {
  std::vector<model::Notice> notices;
  if (may_overlay(settings.recipe, options)) {
    auto result = overlay_or_refuse(registry, checker, settings, options);
    if (auto* tested = std::get_if<model::Integration>(&result)) return std::move(*tested);
    const Obstacle& obstacle = std::get<Obstacle>(result);
    for (const std::string& note :
         {"chose the source route, as " + obstacle.reason, obstacle.change}) {
      if (note.empty()) continue;
      notices.push_back({model::Severity::note, note});
      if (!options.dry_run) options.run.on_stage(note);
    }
  } else if (!options.base.empty()) {
    throw util::Error("--base is for an overlay, which needs 'build_kineto'; leave it out");
  }
  if (settings.recipe.build.empty())
    throw util::Error("the source route needs a host and its 'build' in [integrate]");
  if (options.run.backends.size() > 1)
    throw util::Error("a build of the host is for one back end; give --backend once");
  return options.dry_run
             ? plan_from_source(settings, options, std::move(notices))
             : test_from_source(registry, checker, settings, options, std::move(notices));
}

}  // namespace tracevet::integrate
