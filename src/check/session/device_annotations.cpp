#include "check/session/device_annotations.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace tracevet::check {
namespace {

struct Extent {
  Event annotation;
  Nanoseconds start = 0;
  Nanoseconds end = 0;
};

/// By the annotation's External id, and the row of its work.
using Extents = std::map<std::pair<std::int64_t, std::uint32_t>, Extent>;

/// From how slices nest on the host, and not from the ids that the profiler has pushed and popped.
Extents extents_in(const Trace& trace) {
  Extents extents;
  for (const Event work : trace.work()) {
    Event around = work.parent();
    while (around && around.kind() != Kind::annotation) around = around.parent();
    if (!around) continue;
    const Extent own{around, work.start(), work.end()};
    Extent& extent = extents.try_emplace({around.external_id(), work.row_id()}, own).first->second;
    extent = {around, std::min(extent.start, own.start), std::max(extent.end, own.end)};
  }
  return extents;
}

}  // namespace

void check_device_annotations(const Trace& trace, Nanoseconds margin, Mismatches& mismatches) {
  Extents extents = extents_in(trace);
  mismatches.add_checked(extents.size());
  for (const Event copy : trace.of(Kind::device_annotation)) {
    const auto found = extents.extract({copy.external_id(), copy.row_id()});
    if (!found) {
      mismatches.add(wrong_annotation, "extra", copy, "no work of its own is left on this row");
      continue;
    }
    const auto& [annotation, start, end] = found.mapped();
    if (copy.name() != annotation.name())
      mismatches.add(wrong_annotation, "name", copy, "on the host it is " + describe(annotation));
    const Nanoseconds error =
        std::max(std::abs(copy.start() - (start - margin)), std::abs(copy.end() - (end + margin)));
    if (error > 0) {
      mismatches.add(wrong_annotation, "extent", copy,
                     fmt::format("an end is {} from its work's", util::format_duration(error)));
    }
  }
  for (const auto& [key, extent] : extents) {
    const trace::Row& row = trace.rows()[key.second];
    mismatches.add(wrong_annotation, "missing", extent.annotation,
                   fmt::format("it is not repeated on device {}, row {}", row.pid, row.tid));
  }
}

}  // namespace tracevet::check
