#include "check/rank.hpp"
#include "check/rule.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
Kineto copies the collective's name, type, sizes and group size from `record_param_comms` to the kernel
that it launched, and analysers compute bandwidth from the kernel's copy.

Metadata that is absent throughout, as before 2024 and with XCCL, is a note; gloo has no kernels. A
kernel with none, or with no such operator, warns when other kernels have it.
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
constexpr Code never_recorded =
    no_record.variant("never-recorded", note, "no kernel has such an operator");

constexpr std::array shared_args{"Collective name", "dtype", "In msg nelems", "Out msg nelems",
                                 "Group size"};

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

  Event record_of(Event kernel) const {
    if (kernel.external_id() != kernel.correlation()) {
      const Events named = trace_.named_by(kernel.external_id());
      if (named.size() == 1 && named.front().name() == collective_record) return named.front();
    }
    Event outer = kernel.parent();
    while (outer && outer.name() != collective_record) outer = outer.parent();
    return outer;
  }

 private:
  const Trace& trace_;
  std::vector<trace::ArgKey> keys_;
};

void check(const Trace& trace, Audit& audit) {
  std::vector<bool> is_collective;
  for (const trace::Label& label : trace.labels()) {
    is_collective.push_back(label.kind == Kind::kernel &&
                            util::any_matches(trace.profile().work.collective_kernels, label.name));
  }
  const Metadata metadata(trace);
  Violations differing;
  Violations bare;
  Violations unrecorded;
  std::size_t described = 0;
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
    } else {
      ++described;
      if (metadata.difference(kernel, record)) differing.push_back({kernel, record});
    }
  }
  audit.report(differs, differing, {},
               [&](const Violation& violation) { return metadata.describe_difference(violation); });
  audit.report(described == 0 ? never_metadata : no_metadata, bare);
  audit.report(described == 0 ? never_recorded : no_record, unrecorded);
}

}  // namespace

Rule collective_args() {
  return {.id = "collective-args",
          .summary = "Collective operators and their kernels carry the same metadata.",
          .explanation = explanation,
          .codes = {differs, no_metadata, no_record, never_metadata, never_recorded},
          .args = {shared_args.begin(), shared_args.end()},
          .check = check};
}

}  // namespace tracevet::check::rules
