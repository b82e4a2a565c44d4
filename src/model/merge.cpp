#include "model/merge.hpp"

#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "util/text.hpp"

namespace tracevet::model {
namespace {

std::set<std::string> backends_of(const Part& part) {
  std::set<std::string> backends;
  for (const Result& result : part.summary.results) backends.insert(result.backend);
  for (const PlannedCase& planned : part.planned) backends.insert(planned.backend);
  for (const Source& run : part.summary.sources) {
    if (run.comparison)
      backends.insert(run.comparison->backends.begin(), run.comparison->backends.end());
  }
  return backends;
}

/// What tells apart the runs of one back end, as in a CI matrix of versions. Devices do not, since
/// the shards of one run may get different ones.
std::string build_of(const Source& run, const std::string& backend) {
  std::vector<std::string> parts;
  if (!run.facts.torch_version.empty()) parts.push_back("PyTorch " + run.facts.torch_version);
  for (const BackendFacts& facts : run.facts.backends) {
    if (facts.name == backend && !facts.runtime_version.empty())
      parts.push_back("runtime " + facts.runtime_version);
  }
  if (!run.fault.empty()) parts.push_back(run.fault + " injected");
  return util::join(parts, ", ");
}

bool has_build(const Part& part, const std::string& backend, const std::string& build) {
  return std::ranges::any_of(part.summary.sources,
                             [&](const Source& run) { return build_of(run, backend) == build; });
}

bool is_comparison(const Part& part) {
  return std::ranges::any_of(part.summary.sources,
                             [](const Source& run) { return run.comparison.has_value(); });
}

bool has_tested(const Part& part, const std::string& backend) {
  // A comparison holds only what changed.
  for (const Source& run : part.summary.sources) {
    if (run.comparison && run.comparison->backends.contains(backend)) return true;
  }
  return std::ranges::any_of(part.summary.results, [&](const Result& result) {
    return result.backend == backend && result.outcome.was_tested();
  });
}

class Merger {
 public:
  explicit Merger(std::span<const Part> parts) : parts_(parts) {
    for (const Part& part : parts) add(part);
    for (const Part& part : parts) find_gaps(part);
    for (const Part& part : parts) require_a_test(part);
  }

  void expect(const std::string& backend) {
    if (std::ranges::count(summary_.missing, backend, &Gap::backend) > 0 ||
        std::ranges::any_of(parts_, [&](const Part& part) { return has_tested(part, backend); }))
      return;
    const bool has_results = std::ranges::count(summary_.results, backend, &Result::backend) > 0;
    add_gap({.backend = backend,
             .reason = has_results ? "it is expected, and all of it is unsupported or skipped"
                                   : "it is expected, and no file has a result for it"});
  }

  Summary finish() && {
    const auto repeated =
        std::ranges::count_if(holders_, [](const auto& entry) { return entry.second.size() > 1; });
    if (repeated > 0) {
      summary_.notices.push_back(
          {Severity::note, fmt::format("{} had more than one result; all are shown, and all count",
                                       util::count_of(repeated, "case"))});
    }
    return std::move(summary_);
  }

 private:
  void add(const Part& part) {
    std::ranges::copy(part.summary.sources, std::back_inserter(summary_.sources));
    std::ranges::copy(part.summary.results, std::back_inserter(summary_.results));
    for (const Result& result : part.summary.results)
      holders_[{result.backend, result.scenario}].push_back(&part);
    for (const PlannedCase& planned : part.planned) {
      if (!part.complete || !is_comparison(part) || planned.shard != part.shard.index) continue;
      auto& holders = holders_[{planned.backend, planned.scenario}];
      if (holders.empty() || holders.back() != &part) holders.push_back(&part);
    }
    for (const std::string& backend : backends_of(part)) {
      for (const Source& run : part.summary.sources) {
        const std::string build = build_of(run, backend);
        builds_[backend].insert(build);
        shards_[{backend, build, run.shard.count, run.shard.index}] = &part;
      }
    }
    // Each shard of a run repeats the run's notices.
    for (const Notice& notice : part.summary.notices) add_notice(notice);
  }

  void add_notice(const Notice& notice) {
    const auto same = std::ranges::find(summary_.notices, notice.message, &Notice::message);
    if (same == summary_.notices.end()) {
      summary_.notices.push_back(notice);
    } else if (notice.severity < same->severity || notice.untested) {
      *same = notice;
    }
  }

  /// Once every part has been added.
  void find_gaps(const Part& part) {
    for (const Gap& gap : part.summary.missing) {
      if (!is_held(gap.backend, gap.scenario, [&](const Part* other) { return other != &part; }))
        add_gap(gap);
    }
    for (const PlannedCase& planned : part.planned) find_case(planned, part);
    if (!part.planned.empty()) return;

    if (part.shard.count > 1) find_unplanned_shards(part);
    if (!part.complete) {
      add_gap({.reason = fmt::format("the run in {} did not finish", part.path)});
    } else if (part.summary.results.empty() && part.summary.missing.empty() &&
               !is_comparison(part) && !is_build_for_another(part)) {
      add_gap({.reason = fmt::format("{} holds no result", part.path)});
    }
  }

  /// One shard may hold only what is unsupported. All those of a run may not.
  void require_a_test(const Part& part) {
    if (part.shard.count == 1) return;
    const std::set<std::string> backends = backends_of(part);
    for (const std::string& backend : backends) {
      const std::string build = build_of(part.summary.sources.front(), backend);
      for (const Part& other : parts_) {
        if (other.shard.count == part.shard.count && has_build(other, backend, build) &&
            has_tested(other, backend))
          return;
      }
      if (std::ranges::count(summary_.missing, backend, &Gap::backend) > 0) return;
    }
    if (backends.empty()) return;
    add_notice({Severity::error,
                fmt::format("nothing was tested on {}, as every scenario of every shard is "
                            "unsupported or skipped; see their reasons",
                            util::join(std::vector(backends.begin(), backends.end()), " or ")),
                true});
  }

  /// A runner that only builds leaves the results to the one that tests.
  bool is_build_for_another(const Part& part) const {
    const auto has_steps = [](const Source& run) { return !run.steps.empty(); };
    const auto is_a_test_of_it = [](const Part& other) {
      const std::vector<Source>& sources = other.summary.sources;
      return !other.summary.results.empty() &&
             (sources.empty() || !std::ranges::all_of(sources, &Source::is_junit));
    };
    return std::ranges::any_of(part.summary.sources, has_steps) &&
           std::ranges::any_of(parts_, is_a_test_of_it);
  }

  template <typename Predicate>
  bool is_held(const std::string& backend, const std::string& scenario, Predicate counts) const {
    const auto found = holders_.find({backend, scenario});
    return found != holders_.end() && std::ranges::any_of(found->second, counts);
  }

  void find_case(const PlannedCase& planned, const Part& part) {
    const std::string& backend = planned.backend;
    const std::string build = build_of(part.summary.sources.front(), backend);
    const Shard shard{planned.shard, part.shard.count};
    const auto is_alike = [&](const Part* other) { return has_build(*other, backend, build); };
    // A comparison is written whole or not at all, and holds only what changed.
    const auto own = shards_.find({backend, build, shard.count, shard.index});
    if (own != shards_.end() && own->second->complete && is_comparison(*own->second)) return;
    if (!is_held(backend, planned.scenario, is_alike))
      add_gap({backend, planned.scenario, why_missing(backend, build, shard)});
  }

  /// Where a shard does not say what the others hold, they can be missed only as wholes.
  void find_unplanned_shards(const Part& part) {
    for (const std::string& backend : backends_of(part)) {
      const std::string build = build_of(part.summary.sources.front(), backend);
      for (Shard shard{1, part.shard.count}; shard.index <= shard.count; ++shard.index) {
        if (!shards_.contains({backend, build, shard.count, shard.index}))
          add_gap({.backend = backend, .reason = why_missing(backend, build, shard)});
      }
    }
  }

  std::string why_missing(const std::string& backend, const std::string& build, Shard shard) const {
    const auto part = shards_.find({backend, build, shard.count, shard.index});
    if (part == shards_.end()) {
      const bool needs_naming = builds_.at(backend).size() > 1 && !build.empty();
      return fmt::format("there is no results file for shard {}/{}{}", shard.index, shard.count,
                         needs_naming ? " with " + build : "");
    }
    return fmt::format("the run in {} {}", part->second->path,
                       part->second->complete ? "left it out" : "did not finish");
  }

  void add_gap(const Gap& gap) {
    if (named_.emplace(gap.backend, gap.scenario, gap.reason).second)
      summary_.missing.push_back(gap);
  }

  std::span<const Part> parts_;
  Summary summary_;
  /// By back end and scenario, a part for each result.
  std::map<std::pair<std::string, std::string>, std::vector<const Part*>> holders_;
  std::map<std::string, std::set<std::string>> builds_;
  /// By back end, build, count and index.
  std::map<std::tuple<std::string, std::string, unsigned, unsigned>, const Part*> shards_;
  std::set<std::tuple<std::string, std::string, std::string>> named_;
};

}  // namespace

Part Part::of(const std::string& path, Results results) {
  Part part{path, std::visit([](const auto& it) { return summarise(it); }, results)};
  if (RunReport* run = single_run(results)) {
    part.summary.sources.front().path = path;
    part.shard = run->shard;
    part.planned = std::move(run->planned);
    part.complete = run->complete;
  }
  return part;
}

Summary merge(std::span<const Part> parts, std::span<const std::string> expected_backends) {
  Merger merger(parts);
  for (const std::string& backend : expected_backends) merger.expect(backend);
  return std::move(merger).finish();
}

}  // namespace tracevet::model
