#include <map>
#include <set>

#include "check/alignment.hpp"
#include "check/rank.hpp"
#include "check/rule.hpp"

namespace tracevet::check::rules::ranks_agree {
namespace {

constexpr std::string_view explanation = R"(
Every rank of a group must make the same calls, or the job would have hung. So where traces differ, a
profiler has lost or mislabelled one. Sends and receives are left out.

Recordings start and stop at different moments on different ranks. So the sequences may be shifted
against each other by as much as the recordings are, and by a quarter besides. Steps other than the
first and last must match exactly.

Some traces, such as Gloo's, do not say which group a collective was in. Their collectives are
compared only if the header counts one group, or if the collectives involve every rank. If several
groups may involve every rank, their order is ignored. If the header does not count its groups, a
difference is only a warning.
)";

constexpr Code differs{
    "differs", error, "a rank's collectives are not those of its group",
    "rank {rank} and rank {other_rank} show different collectives{group? in group }",
    "collectives cannot be matched across ranks after this point; each rank's own times are "
    "unaffected"};
constexpr Code maybe_differs = differs.variant(
    "maybe-differs", warning, "as differs, but the trace neither names nor counts its groups");

struct Member {
  std::size_t index;
  const Rank* rank;
  std::span<const Collective> collectives;
};

std::optional<Mismatch> compare(const Member& one, const Member& other, Order order) {
  return find_mismatch(one.collectives, other.collectives, shared_time(*one.rank, *other.rank),
                       order);
}

/// Of the first few members, the one that most others agree with.
const Member& reference_of(const std::vector<Member>& members, Order order) {
  constexpr std::size_t most_candidates = 5;
  const auto candidates = std::span(members).first(std::min(members.size(), most_candidates));
  return *std::ranges::max_element(candidates, {}, [&](const Member& candidate) {
    return std::ranges::count_if(
        members, [&](const Member& member) { return !compare(member, candidate, order); });
  });
}

std::string name_at(const Member& member, std::size_t position) {
  return position < member.collectives.size() ? member.collectives[position].signature
                                              : "nothing more";
}

void check_sequence(const Sequence& sequence, const std::vector<Member>& members,
                    std::span<Audit> audits, std::set<std::size_t>& blamed) {
  const auto counts_groups = [&](auto holds) {
    return std::ranges::all_of(
        members, [&](const Member& member) { return holds(member.rank->group_count); });
  };
  const bool is_one_group =
      !sequence.group.empty() || counts_groups([](auto count) { return count == 1; });
  const bool is_certain = is_one_group || sequence.is_worldwide;
  if (!is_certain && !counts_groups([](auto count) { return count <= 1; })) return;

  const Order order = is_one_group ? Order::fixed : Order::free;
  const Member& reference = reference_of(members, order);
  std::vector<std::pair<const Member*, Mismatch>> deviants;
  for (const Member& member : members) {
    audits[member.index].add_checked(member.collectives.size());
    if (const auto mismatch = compare(member, reference, order))
      deviants.emplace_back(&member, *mismatch);
  }

  for (const auto& [member, mismatch] : deviants) {
    if (!blamed.insert(member->index).second) continue;
    model::Example example{fmt::format("{}, where rank {} has {}", name_at(*member, mismatch.own),
                                       reference.rank->number, name_at(reference, mismatch.other))};
    if (mismatch.own < member->collectives.size()) {
      example.place = member->collectives[mismatch.own].place;
      example.text += member->collectives[mismatch.own].whereabouts;
    }
    audits[member->index].report(is_certain ? differs : maybe_differs, 1,
                                 {{"rank", member->rank->number},
                                  {"other_rank", reference.rank->number},
                                  {"group", sequence.group}},
                                 std::span(&example, 1));
  }
}

bool covers_most_of(const Rank& one, const Rank& other) {
  const Nanoseconds length = other.end - other.start;
  return std::min(one.end, other.end) - std::max(one.start, other.start) >= length - (length / 4);
}

/// A rank with no collectives names no group. It belongs to those that every rank is in.
void add_silent_ranks(std::span<const Rank> ranks, const Sequence& sequence,
                      std::vector<Member>& members) {
  const bool has_all_others = members.size() + 1 == ranks.size();
  const bool may_have_all = sequence.is_worldwide || sequence.group.empty();
  for (std::size_t index = 0; index < ranks.size(); ++index) {
    const Rank& rank = ranks[index];
    if (rank.collectives.empty() && rank.would_show_collectives &&
        covers_most_of(rank, *members.front().rank) &&
        ((has_all_others && may_have_all) || rank.group_count == 1))
      members.push_back({index, &rank, {}});
  }
}

void check(std::span<const Rank> ranks, std::span<Audit> audits) {
  std::map<Sequence, std::vector<Member>> sequences;
  for (std::size_t index = 0; index < ranks.size(); ++index) {
    for (const auto& [sequence, collectives] : ranks[index].collectives)
      sequences[sequence].push_back({index, &ranks[index], collectives});
  }
  std::set<std::size_t> blamed;
  for (auto& [sequence, members] : sequences) {
    add_silent_ranks(ranks, sequence, members);
    if (members.size() > 1) check_sequence(sequence, members, audits, blamed);
  }
}

}  // namespace

Rule rule() {
  return {.id = "ranks-agree",
          .summary = "Ranks of one group show the same collectives, in the same order.",
          .explanation = explanation,
          .codes = {differs, maybe_differs},
          .check_job = check};
}

}  // namespace tracevet::check::rules::ranks_agree
