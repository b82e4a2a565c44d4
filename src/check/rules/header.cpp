#include <algorithm>
#include <set>

#include "check/rule.hpp"

namespace tracevet::check::rules::header {
namespace {

constexpr std::string_view explanation = R"(
Any key may be absent. Keys that tracevet does not know are neither judged nor shown, since some
tools write secrets there. A rank must be less than its world size.

If the header lists devices, all work must have run on one of them. On back ends whose tracers
number devices differently from the header, such as ROCm, this is only a warning, and a trace with
one device may give it any number.

A trace with device work but no device, or with collective kernels but no rank, gets a note, unless
a tool has dropped its header.
)";

std::string with_device(const Violation& violation) {
  return fmt::format("{}, device {}", describe(violation.event),
                     violation.event.arg("device").text());
}

constexpr Code wrong_value{"wrong-value", error,
                           "a known key has the wrong type, or the rank is out of range",
                           "the header has {count:wrong value}",
                           "tools that read them may fail; the events are unaffected"};
constexpr Code unlisted_device{"unlisted-device",
                               error,
                               "work ran on a device that is not listed",
                               "{share:device event} ran on a device that the header does not list",
                               "totals by device are doubtful; times are unaffected",
                               with_device};
constexpr Code renumbered_device =
    unlisted_device.variant("renumbered-device", warning,
                            "as unlisted-device, on a back end that has numbered them differently");
constexpr Code no_devices{
    "no-devices", note, "there is device work, but no device is listed",
    "the header describes no device",
    "the trace does not say what hardware it ran on; the events are unaffected"};
constexpr Code no_rank{"no-rank", note, "there are collective kernels, but no rank",
                       "the trace has collective kernels, but no distributedInfo",
                       "it cannot be matched with the other ranks; the events are unaffected"};

using trace::Header;

std::string_view name_of(trace::JsonType type) {
  constexpr std::array names{"null",     "a boolean", "an integer", "a fraction",
                             "a string", "a list",    "an object"};
  return names.at(static_cast<std::size_t>(type));
}

void check_values(const Header& header, Audit& audit) {
  std::vector<model::Example> wrong;
  for (const auto& [path, type, text] : header.entries()) {
    const std::vector<trace::JsonType> allowed = Header::types_of(path);
    if (allowed.empty()) continue;
    audit.add_checked();
    if (std::ranges::count(allowed, type) > 0) continue;
    wrong.push_back(
        {fmt::format("{} is {}, not {}", path, name_of(type), name_of(allowed.front()))});
  }
  const auto rank = header.integer("distributedInfo.rank");
  const auto world_size = header.integer("distributedInfo.world_size");
  if (rank && world_size && (*rank < 0 || *rank >= *world_size)) {
    wrong.push_back(
        {fmt::format("distributedInfo has rank {} in a world of {}", *rank, *world_size)});
  }
  std::ranges::sort(wrong, {}, &model::Example::text);
  audit.report(wrong_value, wrong.size(), {}, wrong);
}

bool has_header(const Trace& trace) {
  return trace.header().has("schemaVersion") || trace.header().has("deviceProperties");
}

void check_devices(const Trace& trace, Audit& audit) {
  const std::vector<std::string_view> listed = trace.header().texts("deviceProperties[].id");
  if (listed.empty()) {
    const bool is_absent = !trace.work().empty() && trace.header().has("deviceProperties") &&
                           !trace.header().has("deviceProperties[]");
    return audit.report(no_devices, is_absent ? 1 : 0);
  }

  std::set<std::int64_t> ids;
  for (const auto text : listed) ids.insert(util::parse_integer(text).value_or(-1));
  const trace::ArgKey device = trace.key("device");
  Violations unlisted;
  std::set<std::int64_t> used;  // By kernels.
  for (const Event work : trace.work()) {
    const auto id = work.arg(device).integer();
    if (id && work.kind() == Kind::kernel) used.insert(*id);
    if (id && !ids.contains(*id) &&
        !util::any_matches(trace.profile().work.host_filed_copies, work.name()))
      unlisted.push_back({work});
  }
  if (trace.profile().quirks.unlisted_devices && ids.size() == 1 &&
      used.size() <= std::max<std::size_t>(trace.merged_ranks().size(), 1))
    return;
  audit.report(trace.profile().quirks.unlisted_devices ? renumbered_device : unlisted_device,
               unlisted, out_of(trace.work().size()));
}

void check_rank(const Trace& trace, Audit& audit) {
  const bool communicates = std::ranges::any_of(trace.labels(), [&](const trace::Label& label) {
    return label.kind == Kind::kernel &&
           util::any_matches(trace.profile().work.collective_kernels, label.name);
  });
  if (communicates && has_header(trace) && !trace.header().has("distributedInfo") &&
      trace.merged_ranks().empty())
    audit.report(no_rank, 1);
}

void check(const Trace& trace, Audit& audit) {
  check_values(trace.header(), audit);
  check_devices(trace, audit);
  check_rank(trace, audit);
}

}  // namespace

Rule rule() {
  return {.id = "header",
          .summary = "Header keys have the right types.",
          .explanation = explanation,
          .codes = {wrong_value, unlisted_device, renumbered_device, no_devices, no_rank},
          .args = {"device"},
          .judges_file = true,
          .aspects = about_links,
          .check = check};
}

}  // namespace tracevet::check::rules::header
