#include "model/consequences.hpp"

#include <algorithm>
#include <vector>

#include "util/glob.hpp"

namespace tracevet::model {
namespace {

/// Both are globs of what `sign_of` gives.
struct Consequence {
  util::Globs causes;
  util::Globs effects;
};

/// A rule that is in no row explains nothing, and is a cause of its own.
const std::vector<Consequence>& consequences() {
  static const std::vector<Consequence> table{
      // Events that are there, but that a filter no longer selects.
      {{"flow-paired/*", "flow-endpoints/*"}, {"too-few * flow *"}},
      {{"name-intact/*"}, {"too-few * name *", "too-few * class *", "wrong-total *"}},
      {{"row-identity/*"},
       {"wrong-rows *", "wrong-overlap *", "too-few * stream *", "too-few wait *",
        "stream-overlap/*", "too-* device-annotation *", "wait-event-source/*"}},
      // Work that is lost, or that has lost its place under an operator.
      {{"launch-has-work/*", "work-has-launch/*", "correlation-unique/*", "external-id/*",
        "ts-in-window/*"},
       {"too-few kernel *", "too-few work *", "too-few counter *", "wrong-total *", "wrong-rows *",
        "wrong-overlap *"}},
      {{"work-has-launch/*", "external-id/*", "correlation-unique/*"},
       {"too-* launch *", "too-* graph-launch *", "too-* call *", "too-* kernel *", "too-* work *",
        "too-* copy *", "too-* memset *", "too-few wait *"}},
      {{"correlation-unique/*"},
       {"stream-overlap/*", "launch-has-work/*", "flow-*", "external-id/*"}},
      // Times that are off.
      {{"dur-plausible/*", "ts-in-window/*"},
       {"wrong-duration *", "wrong-total *", "wrong-overlap *", "sync-after-work/*",
        "stream-overlap/*", "launch-before-work/*", "too-* kernel *"}},
      {{"dur-plausible/*"}, {"ts-in-window/*", "dur-plausible/*"}},
      {{"external-id/*"}, {"sync-after-work/*", "slice-nesting/*"}},
      // What the device's journal shows of the same faults.
      {{"flow-paired/*", "flow-endpoints/*"}, {"device-records/wrong-flow"}},
      {{"name-intact/*", "device-args/*"}, {"device-records/*-field"}},
      {{"device-annotation/*", "too-* device-annotation *"}, {"device-records/wrong-annotation"}},
      {{"launch-has-work/*", "work-has-launch/*", "correlation-unique/*", "external-id/*",
        "ts-in-window/*", "dur-plausible/*", "launch-before-work/*", "sync-after-work/*",
        "row-identity/*"},
       {"device-records/*"}},
      {{"session-facts/wrong-time"}, {"device-records/wrong-time"}},
      {{"device-records/lost", "device-records/extra", "device-records/repeated"},
       {"too-* *", "wrong-* *", "device-records/wrong-annotation"}},
      {{"device-records/wrong-time"}, {"wrong-* *"}},
      // What only expectations show.
      {{"too-few device *"},
       {"too-* *", "wrong-* *", "file-complete/no-activity", "device-records/*"}},
      {{"wrong-duration *"},
       {"dur-plausible/*", "wrong-duration *", "wrong-total *", "wrong-overlap *"}},
      {{"too-few kernel *", "too-few copy *"}, {"too-few work *", "wrong-total *"}},
      {{"too-many kernel *"}, {"too-many *", "wrong-total *"}},
  };
  return table;
}

/// "flow-paired/no-finish". Of a missed expectation, its code, what it counted, and the filters
/// that events failed: "too-few kernel class flow ".
std::string sign_of(const Failure& failure) {
  if (failure.rule != "expectation") return failure.qualified_code();
  return failure.code + ' ' + failure.text("subject") + ' ' + failure.text("filter") + ' ';
}

}  // namespace

bool is_from_the_run(const Failure& failure) {
  return failure.rule == "device-records" || failure.rule == "session-facts";
}

bool can_explain(const Failure& cause, const Failure& effect) {
  return std::ranges::any_of(consequences(), [&](const Consequence& row) {
    return util::any_matches(row.causes, sign_of(cause)) &&
           util::any_matches(row.effects, sign_of(effect));
  });
}

}  // namespace tracevet::model
