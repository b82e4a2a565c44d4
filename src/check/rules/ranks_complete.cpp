#include <map>

#include "check/rank.hpp"
#include "check/rule.hpp"

namespace tracevet::check::rules::ranks_complete {
namespace {

constexpr std::string_view explanation = R"(
Traces count as one job's if they were named together or are in one folder, have a rank, and were
recorded at the same time, in the same steps. Later cycles of a schedule, and other runs, form sets
of their own. So do the ranks that a tool has merged into one file.

Missing ranks are named in a warning on the set's first file. A single trace counts as a set too,
unless it was named alone on the command line, or lies among traces of other world sizes.
)";

constexpr Code repeated_rank{
    "repeated-rank", error, "two traces have one rank", "rank {rank} is also in {path}",
    "totals over the job count this rank twice; each file by itself is unaffected"};
constexpr Code other_world_size{"other-world-size", error, "the traces disagree on the world size",
                                "rank {rank} has a world size of {found}, and the others {wanted}",
                                "the files may be of different jobs; each by itself is unaffected"};
constexpr Code missing_ranks{
    "missing-ranks", warning, "a rank has no trace", "no trace for {share:rank}: {ranks}",
    "totals over the job are too low, and its slowest rank may be among these"};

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
    if (const auto [first, is_new] = first_with.emplace(rank.number, index); !is_new)
      audit.report(repeated_rank, 1, {{"rank", rank.number}, {"path", ranks[first->second].path}});
    if (const std::int64_t own = rank.world_size.value_or(world_size); own != world_size)
      audit.report(other_world_size, 1,
                   {{"rank", rank.number}, {"found", own}, {"wanted", world_size}});
  }

  std::erase_if(first_with,
                [&](const auto& entry) { return entry.first < 0 || entry.first >= world_size; });
  if (world_size <= std::ssize(first_with)) return;
  audits.front().report(missing_ranks, world_size - first_with.size(),
                        {{"total", world_size}, {"ranks", list_missing(first_with, world_size)}});
}

}  // namespace

Rule rule() {
  return {.id = "ranks-complete",
          .summary = "In a set of rank traces, no rank appears twice, and there is one world size.",
          .explanation = explanation,
          .codes = {repeated_rank, other_world_size, missing_ranks},
          .check_job = check};
}

}  // namespace tracevet::check::rules::ranks_complete
