#include <map>
#include <unordered_map>

#include "check/rule.hpp"
#include "util/sort.hpp"

namespace tracevet::check::rules::memory_balance {
namespace {

constexpr std::string_view explanation = R"(
On each device, every `[memory]` event's `Total Allocated` is the previous one plus its `Bytes`. A break
means that an event was lost or is wrong. The total is also within `Total Reserved`, which is 0 on the
CPU. Mapped memory, such as a DataLoader worker's batches, is outside the CPU's total.

Events of different threads may be out of order. On a device, a break warns if the trace shows a thread
that was not profiled, since its allocations count but are not reported.

Allocations that are written as slices, as by PyTorch's Python exporter, are read as instants, and warn.
)";

std::string describe_break(const Violation& violation) {
  const auto& [event, previous] = violation;
  return fmt::format("a change of {} bytes takes the total from {} to {}",
                     event.arg("Bytes").text(), previous.arg("Total Allocated").text(),
                     event.arg("Total Allocated").text());
}

std::string describe_totals(const Violation& violation) {
  return fmt::format("{} bytes allocated, {} reserved",
                     violation.event.arg("Total Allocated").text(),
                     violation.event.arg("Total Reserved").text());
}

constexpr std::string_view impact =
    "memory timelines and peaks built from these events are wrong; times are unaffected";
constexpr Code unbalanced{"unbalanced",
                          error,
                          "a total is not the previous one plus the change",
                          "{share:memory event} did not add up from the previous total",
                          impact,
                          describe_break};
constexpr Code maybe_unbalanced =
    unbalanced.variant("maybe-unbalanced", warning, "as unbalanced, but a thread was not profiled");
constexpr Code impossible_total{
    "impossible-total",
    error,
    "a total is negative, or above what is reserved",
    "{share:memory event} had a total below zero or above what was reserved",
    impact,
    describe_totals};
constexpr Code as_slices{
    "as-slices", warning, "allocations are slices, and not instants",
    "{count:memory event} had the phase of a slice",
    "viewers draw them as lasting, and hide what they then cross; the amounts are right"};
constexpr Code no_amount{"no-amount", warning, "an allocation does not say how large it is",
                         "{count:memory event} had no \"Bytes\"", impact};

struct Change {
  Event event;
  std::int64_t before;
  std::int64_t after;
};

/// One process's allocations on one device.
using Pool = std::tuple<std::uint32_t, std::int64_t, std::int64_t>;

/// PyTorch reports a mapping with a total of 0 and its own size as reserved, and its end with 0
/// too.
void drop_mappings(const Trace& trace, std::vector<Change>& changes) {
  const trace::ArgKey address_key = trace.key("Addr");
  const trace::ArgKey reserved_key = trace.key("Total Reserved");
  const auto maps = [&](const Change& change) {
    return change.after == 0 && change.before < 0 && change.event.arg(reserved_key).integer() > 0;
  };
  if (std::ranges::none_of(changes, maps)) return;

  std::unordered_map<std::int64_t, bool> is_mapped_at;
  std::vector<Change> kept;
  for (const Change& change : changes) {
    const std::int64_t address = change.event.arg(address_key).integer().value_or(0);
    bool is_mapped = false;
    if (change.before < change.after) {
      is_mapped = is_mapped_at[address] = maps(change);
    } else if (const auto block = is_mapped_at.extract(address)) {
      is_mapped = block.mapped();
    } else {
      // The block is older than the recording.
      is_mapped = change.after == 0 && (kept.empty() || change.before != kept.back().after);
    }
    if (!is_mapped) kept.push_back(change);
  }
  changes = std::move(kept);
}

/// Changes that did not start from the total that the previous one left.
void find_breaks(const std::vector<Change>& changes, const Code& code, Audit& audit) {
  if (changes.empty()) return;
  bool is_ordered = true;
  std::unordered_map<std::int64_t, std::int64_t> unexplained{{changes.front().before, -1}};
  for (std::size_t index = 0; index < changes.size(); ++index) {
    const Event event = changes[index].event;
    if (index > 0)
      is_ordered &= event.row_id() == changes.front().event.row_id() &&
                    event.start() != changes[index - 1].event.start();
    ++unexplained[changes[index].before];
    --unexplained[changes[index].after];
  }
  // Threads, and times that tie, can put changes out of order. Then a total is unexplained only if
  // more changes start from it than lead to it; and the first change may be any of them.
  std::int64_t excess = unexplained[changes.front().before] < 0 ? -1 : 0;
  for (const auto& [total, count] : unexplained) excess += std::max<std::int64_t>(count, 0);
  if (!is_ordered && excess <= 0) return;

  for (std::size_t index = 1; index < changes.size(); ++index) {
    if (changes[index].before == changes[index - 1].after) continue;
    if (is_ordered || unexplained[changes[index].before]-- > 0)
      audit.flag(code, changes[index].event, changes[index - 1].event);
  }
}

/// A device's totals count every thread's allocations, but only profiled threads report theirs.
bool has_unprofiled_thread(const Trace& trace) {
  for (std::size_t row = 0; row < trace.rows().size(); ++row) {
    const Events slices = trace.host_slices(row);
    if (!slices.empty() && std::ranges::all_of(slices, [](Event slice) {
          return is_call(slice.kind()) && !slice.parent();
        }))
      return true;
  }
  return false;
}

void check(const Trace& trace, Audit& audit) {
  const trace::ArgKey bytes_key = trace.key("Bytes");
  const trace::ArgKey allocated_key = trace.key("Total Allocated");
  const trace::ArgKey reserved_key = trace.key("Total Reserved");
  const trace::ArgKey type_key = trace.key("Device Type");
  const trace::ArgKey id_key = trace.key("Device Id");

  std::map<Pool, std::vector<Change>> pools;
  for (const Event event : trace.of(Kind::memory)) {
    const auto bytes = event.arg(bytes_key).integer();
    const auto total = event.arg(allocated_key).integer();
    if (event.phase() == 'X') audit.flag(as_slices, event);
    if (!bytes) audit.flag(no_amount, event);
    if (!bytes || !total || !event.is_timed()) continue;
    audit.add_checked();
    const std::int64_t reserved = event.arg(reserved_key).integer().value_or(0);
    std::int64_t before = 0;
    if (__builtin_sub_overflow(*total, *bytes, &before) || *total < 0 ||
        (reserved != 0 && *total > reserved))
      audit.flag(impossible_total, event);
    pools[{event.row().process, event.arg(type_key).integer().value_or(0),
           event.arg(id_key).integer().value_or(0)}]
        .push_back({event, before, *total});
  }

  constexpr std::int64_t cpu = 0;
  const bool may_miss_some = !pools.empty() && has_unprofiled_thread(trace);
  for (auto& [pool, changes] : pools) {
    util::sort_by(changes, [](const Change& change) {
      return std::tuple(change.event.start(), change.before, change.after);
    });
    const bool is_cpu = std::get<1>(pool) == cpu;
    if (is_cpu) drop_mappings(trace, changes);
    find_breaks(changes, may_miss_some && !is_cpu ? maybe_unbalanced : unbalanced, audit);
  }
}

}  // namespace

Rule rule() {
  return {
      .id = "memory-balance",
      .summary = "Allocation events agree with their running totals.",
      .explanation = explanation,
      .codes = {unbalanced, maybe_unbalanced, impossible_total, as_slices, no_amount},
      .args = {"Bytes", "Total Allocated", "Total Reserved", "Device Type", "Device Id", "Addr"},
      .needs_every_event = true,
      .aspects = about_fields,
      .check = check};
}

}  // namespace tracevet::check::rules::memory_balance
