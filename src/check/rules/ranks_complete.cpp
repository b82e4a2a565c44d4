#include <map>

#include "check/rank.hpp"
#include "check/rule.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
Traces are one job's if they were named together or are in one folder, have a rank, and were recorded
at the same time, in the same steps. Later cycles of a schedule, and other runs, are sets of their own.

Missing ranks warn, by name. The warning is on the set's first file. A set may be a single trace, unless
that was named alone, or lies among traces of other world sizes.
)";

/// "1, 3-5, 9"
std::string list_missing(const std::map<std::int64_t, std::size_t>& present,
                         std::int64_t world_size) {
  std::vector<std::string> gaps;
  std::int64_t next = 0;
  const auto gap_until = [&](std::int64_t stop) {
    if (stop - next == 1) gaps.push_back(std::to_string(next));
    if (stop - next > 1) gaps.push_back(fmt::format("{}-{}", next, stop - 1));
  };
  for (const auto& [rank, index] : present) {
    gap_until(rank);
    next = rank + 1;
  }
  gap_until(world_size);
  return util::join(gaps, ", ");
}

void check(std::span<const Rank> ranks, std::span<Audit> audits) {
  std::map<std::int64_t, std::size_t> votes;
  for (const Rank& rank : ranks) {
    if (rank.world_size) ++votes[*rank.world_size];
  }
  const std::int64_t world_size =
      votes.empty() ? 0 : std::ranges::max_element(votes, {}, [](const auto& vote) {
                            return vote.second;
                          })->first;

  std::map<std::int64_t, std::size_t> first_with;
  for (std::size_t index = 0; index < ranks.size(); ++index) {
    const Rank& rank = ranks[index];
    Audit& audit = audits[index];
    audit.add_checked();
    if (const auto [first, is_new] = first_with.emplace(rank.number, index); !is_new) {
      audit.report(
          1,
          {.message = fmt::format("rank {} is also in {}", rank.number, ranks[first->second].path),
           .impact =
               "totals over the job count this rank twice; each file by itself is unaffected"});
    }
    if (rank.world_size.value_or(world_size) != world_size) {
      audit.report(1,
                   {.message = fmt::format("rank {} has a world size of {}, and the others {}",
                                           rank.number, rank.world_size.value_or(0), world_size),
                    .impact = "the files may be of different jobs; each by itself is unaffected"});
    }
  }

  std::erase_if(first_with,
                [&](const auto& entry) { return entry.first < 0 || entry.first >= world_size; });
  if (world_size <= std::ssize(first_with)) return;
  const std::uint64_t missing = world_size - first_with.size();
  audits.front().report(
      missing, {Severity::warning,
                fmt::format("no trace for {}: {}", share(missing, world_size, "rank"),
                            list_missing(first_with, world_size)),
                "totals over the job are too low, and its slowest rank may be among these"});
}

}  // namespace

Rule ranks_complete() {
  return {.id = "ranks-complete",
          .summary = "In a set of rank traces, no rank appears twice, and there is one world size.",
          .explanation = explanation,
          .check_job = check};
}

}  // namespace tracevet::check::rules
