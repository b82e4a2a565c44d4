#include <algorithm>
#include <unordered_map>

#include "check/rank.hpp"
#include "check/recording.hpp"
#include "check/rule.hpp"

namespace tracevet::check::rules::collective_args {
namespace {

constexpr std::string_view explanation = R"(
Kineto copies the collective's name, type, sizes and group size from `record_param_comms` to the kernel
that it launched, and analysers compute bandwidth from the kernel's copy.

If other kernels have this metadata, it is a warning when one lacks it, or has no such operator. It
is also a warning when a kernel lacks a further field that its operator has, such as the process
group. If no kernel has the metadata, as with XCCL, that is a note, and no finding in a trace from
before late 2024. Gloo has no kernels.
)";

constexpr std::string_view impact =
    "message sizes and bandwidth cannot be worked out from these kernels; times are unaffected";
constexpr Code differs{"differs", error, "a kernel's metadata is not its operator's",
                       "{share:collective kernel} did not carry the operator's metadata", impact};
constexpr Code no_metadata{"no-metadata", warning, "a kernel has no metadata, though others do",
                           "{share:collective kernel} had no metadata", impact};
constexpr Code no_record{"no-record", warning, "a kernel has no such operator, though others do",
                         "{share:collective kernel} ran outside any record_param_comms", impact};
constexpr Code never_metadata =
    no_metadata.variant("never-metadata", note, "no kernel has metadata");
constexpr Code lacks_field{
    "lacks-field", warning, "a kernel lacks a further field of its operator's",
    "{share:collective kernel} had no \"{arg}\", though the operator does",
    "these kernels cannot be matched with their group or peers; times are unaffected"};

constexpr std::array shared_args{"Collective name", "dtype", "In msg nelems", "Out msg nelems",
                                 "Group size"};

/// Kineto has long copied the first three, and older versions none of the others.
constexpr std::array further_args{"Process Group Name",
                                  "In split size",
                                  "Out split size",
                                  "Process Group Description",
                                  "Process Group Ranks",
                                  "Src Rank",
                                  "Dst Rank",
                                  "Seq",
                                  "Comms Id"};
constexpr std::size_t long_copied = 3;

void check_further_args(const Trace& trace, Violations kernels, Audit& audit) {
  for (std::size_t index = 0; index < further_args.size(); ++index) {
    const trace::ArgKey key = trace.key(further_args.at(index));
    const auto has = [&](const Violation& pair) { return bool{pair.event.arg(key)}; };
    if (index >= long_copied && !is_recent(trace) && std::ranges::none_of(kernels, has)) continue;
    const auto lacking = std::ranges::stable_partition(kernels, [&](const Violation& pair) {
      return has(pair) || pair.other.arg(key).text().empty();
    });
    audit.report(lacks_field, Violations(lacking.begin(), lacking.end()),
                 {{"arg", further_args.at(index)}});
    kernels.erase(lacking.begin(), lacking.end());
  }
}

class Metadata {
 public:
  explicit Metadata(const Trace& trace) : trace_(trace) {
    for (const char* name : shared_args) keys_.push_back(trace.key(name));
  }

  bool is_on(Event event) const {
    return std::ranges::any_of(keys_, [&](trace::ArgKey key) { return bool{event.arg(key)}; });
  }

  /// The first arg that the operator has and the kernel does not repeat.
  std::optional<std::size_t> difference(Event kernel, Event op) const {
    for (std::size_t index = 0; index < keys_.size(); ++index) {
      const trace::ArgValue wanted = op.arg(keys_[index]);
      if (wanted && wanted != kernel.arg(keys_[index])) return index;
    }
    return std::nullopt;
  }

  std::string describe_difference(const Violation& violation) const {
    const std::size_t index = difference(violation.event, violation.other).value_or(0);
    const trace::ArgValue found = violation.event.arg(keys_[index]);
    return fmt::format("{}: \"{}\" is {}, not {}", describe(violation.event), shared_args.at(index),
                       found ? found.text() : "missing", violation.other.arg(keys_[index]).text());
  }

  Event record_of(Event kernel) {
    if (kernel.external_id() != kernel.correlation()) {
      const Events named = trace_.named_by(kernel.external_id());
      if (named.size() == 1 && named.front().name() == collective_record) return named.front();
    }
    std::vector<trace::EventId> passed;
    Event outer = kernel.parent();
    while (outer && outer.name() != collective_record) {
      const auto known = records_around_.find(outer.id());
      if (known == records_around_.end()) passed.push_back(outer.id());
      outer = known == records_around_.end() ? outer.parent() : known->second;
    }
    for (const trace::EventId slice : passed) records_around_[slice] = outer;
    return outer;
  }

 private:
  const Trace& trace_;
  std::vector<trace::ArgKey> keys_;
  /// So that deeply nested slices are passed only once.
  std::unordered_map<trace::EventId, Event> records_around_;
};

void check(const Trace& trace, Audit& audit) {
  std::vector<bool> is_collective;
  for (const trace::Label& label : trace.labels()) {
    is_collective.push_back(label.kind == Kind::kernel &&
                            util::any_matches(trace.profile().work.collective_kernels, label.name));
  }
  Metadata metadata(trace);
  Violations differing;
  Violations bare;
  Violations unrecorded;
  Violations agreeing;
  bool has_any = false;  // On an operator.
  for (const Event kernel : trace.of(Kind::kernel)) {
    // A graph's kernels were recorded at capture, if at all.
    if (!is_collective[kernel.label_id()] || !kernel.parent() ||
        kernel.parent().role() == Role::graph_launch)
      continue;
    audit.add_checked();
    const Event record = metadata.record_of(kernel);
    if (!record) {
      unrecorded.push_back({kernel});
    } else if (!metadata.is_on(kernel) &&
               (!metadata.is_on(record) || trace.profile().quirks.bare_collective_kernels)) {
      bare.push_back({kernel});
      has_any |= metadata.is_on(record);
    } else {
      (metadata.difference(kernel, record) ? differing : agreeing).push_back({kernel, record});
    }
  }
  audit.report(differs, differing, {},
               [&](const Violation& violation) { return metadata.describe_difference(violation); });
  check_further_args(trace, agreeing, audit);
  if (!differing.empty() || !agreeing.empty()) {
    audit.report(no_metadata, bare);
    audit.report(no_record, unrecorded);
  } else if (has_any || is_recent(trace)) {
    audit.report(never_metadata, bare);
  }
}

}  // namespace

Rule rule() {
  std::vector<std::string> args(shared_args.begin(), shared_args.end());
  args.insert(args.end(), further_args.begin(), further_args.end());
  return {.id = "collective-args",
          .summary = "Collective operators and their kernels carry the same metadata.",
          .explanation = explanation,
          .codes = {differs, no_metadata, no_record, lacks_field, never_metadata},
          .args = args,
          .aspects = about_fields,
          .check = check};
}

}  // namespace tracevet::check::rules::collective_args
