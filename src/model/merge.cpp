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
  return backends;
}

class Merger {
 public:
  void add(const Part& part) {
    std::ranges::copy(part.summary.sources, std::back_inserter(summary_.sources));
    std::ranges::copy(part.summary.results, std::back_inserter(summary_.results));
    for (const Result& result : part.summary.results) ++counts_[{result.backend, result.scenario}];
    for (const std::string& backend : backends_of(part))
      shards_[{backend, part.shard.count, part.shard.index}] = &part;
    // Each shard of a run repeats the run's notices.
    for (const Notice& notice : part.summary.notices) {
      if (std::ranges::count(summary_.notices, notice.message, &Notice::message) == 0)
        summary_.notices.push_back(notice);
    }
  }

  /// Once every part has been added.
  void find_gaps(const Part& part) {
    for (const Gap& gap : part.summary.missing) add_gap(gap);
    // A comparison holds only what changed.
    if (std::ranges::any_of(part.summary.sources,
                            [](const Source& run) { return run.comparison.has_value(); }))
      return;
    for (const PlannedCase& planned : part.planned) {
      const Shard shard{planned.shard, part.shard.count};
      add_gap({planned.backend, planned.scenario, why_missing(planned.backend, shard)});
    }
    if (!part.planned.empty()) return;

    find_unplanned_shards(part);
    if (!part.complete) {
      add_gap({.reason = fmt::format("the run in {} did not finish", part.path)});
    } else if (part.summary.results.empty() && part.summary.missing.empty() &&
               !is_build_for_another(part)) {
      add_gap({.reason = fmt::format("{} holds no result", part.path)});
    }
  }

  void expect(const std::string& backend) {
    if (std::ranges::count(summary_.results, backend, &Result::backend) == 0 &&
        std::ranges::count(summary_.missing, backend, &Gap::backend) == 0)
      add_gap({.backend = backend, .reason = "it is expected, and no file has a result for it"});
  }

  Summary finish() && {
    const auto repeated =
        std::ranges::count_if(counts_, [](const auto& entry) { return entry.second > 1; });
    if (repeated > 0) {
      summary_.notices.push_back(
          {Severity::note, fmt::format("{} had more than one result; all are shown, and all count",
                                       util::count_of(repeated, "case"))});
    }
    return std::move(summary_);
  }

 private:
  /// A runner that only builds leaves the results to the one that tests.
  bool is_build_for_another(const Part& part) const {
    const auto has_steps = [](const Source& run) { return !run.steps.empty(); };
    return std::ranges::any_of(part.summary.sources, has_steps) && !summary_.results.empty();
  }

  /// Where a shard does not say what the others hold, they can be missed only as wholes.
  void find_unplanned_shards(const Part& part) {
    for (const std::string& backend : backends_of(part)) {
      for (Shard shard{1, part.shard.count}; shard.index <= shard.count; ++shard.index) {
        if (!shards_.contains({backend, shard.count, shard.index}))
          add_gap({.backend = backend, .reason = why_missing(backend, shard)});
      }
    }
  }

  std::string why_missing(const std::string& backend, Shard shard) const {
    const auto part = shards_.find({backend, shard.count, shard.index});
    if (part == shards_.end())
      return fmt::format("there is no results file for shard {}/{}", shard.index, shard.count);
    return fmt::format("the run in {} {}", part->second->path,
                       part->second->complete ? "left it out" : "did not finish");
  }

  void add_gap(const Gap& gap) {
    if (counts_.contains({gap.backend, gap.scenario})) return;
    if (named_.emplace(gap.backend, gap.scenario, gap.scenario.empty() ? gap.reason : "").second)
      summary_.missing.push_back(gap);
  }

  Summary summary_;
  /// By back end and scenario.
  std::map<std::pair<std::string, std::string>, std::size_t> counts_;
  /// By back end, count and index.
  std::map<std::tuple<std::string, unsigned, unsigned>, const Part*> shards_;
  std::set<std::tuple<std::string, std::string, std::string>> named_;
};

}  // namespace

Part Part::of(const std::string& path, Results results) {
  if (const auto* check = std::get_if<CheckReport>(&results)) return {path, summarise(*check)};
  if (auto* merged = std::get_if<Summary>(&results)) return {path, std::move(*merged)};
  auto& run = std::get<RunReport>(results);
  Part part{path, summarise(run), run.shard, std::move(run.planned), run.complete};
  part.summary.sources.front().path = path;
  return part;
}

Summary merge(std::span<const Part> parts, std::span<const std::string> expected_backends) {
  Merger merger;
  for (const Part& part : parts) merger.add(part);
  for (const Part& part : parts) merger.find_gaps(part);
  for (const std::string& backend : expected_backends) merger.expect(backend);
  return std::move(merger).finish();
}

}  // namespace tracevet::model
