#include <algorithm>
#include <map>

#include "check/rule.hpp"

namespace tracevet::check::rules::requested_data {
namespace {

constexpr std::string_view explanation = R"(
The header says whether memory, shapes and stacks were asked for. PyTorch can fail to record them in
silence: with `profile_all_threads`, it has recorded no allocation at all.

Operators are recorded only on the thread that started the profiler, and on autograd's, but Python
frames on every thread. So a model that runs on another thread leaves frames with no operators. That
warns if the frames are a module's, or if a thread was started and the trace has no operator at all. Threads that only wait are
left out.
)";

constexpr Code no_memory{
    "no-memory", warning, "`profile_memory` is set, and no allocation is there",
    "memory was asked for, but the trace has no allocation for {count:allocating operator}",
    "memory timelines are empty; times are unaffected"};
constexpr Code no_shapes{"no-shapes", warning, "`record_shapes` is set, and no operator has any",
                         "shapes were asked for, but none of {count:operator} has them",
                         "totals by shape are empty; times are unaffected"};
constexpr Code no_frames{"no-frames", note, "`with_stack` is set, and no Python frame is there",
                         "stacks were asked for, but the trace has no Python frame",
                         "operators cannot be traced to source lines; times are unaffected"};
constexpr Code no_operators{"no-operators", warning,
                            "a thread ran PyTorch, and none of its operators is there",
                            "{count:thread} had Python frames but no operator",
                            "what ran there is in no total; `profile_all_threads` records it"};
constexpr Code maybe_no_operators = no_operators.variant(
    "maybe-no-operators", note, "as no-operators, but it may have run other code");

bool is_asked(const Trace& trace, std::string_view key) {
  const auto texts = trace.header().texts(key);
  return !texts.empty() && (texts.front() == "1" || texts.front() == "true");
}

/// By label.
std::vector<bool> named(const Trace& trace, Kind kind, const util::Globs& names) {
  std::vector<bool> matches;
  for (const trace::Label& label : trace.labels())
    matches.push_back(label.kind == kind && util::any_matches(names, label.name));
  return matches;
}

/// The operators that take tensors or sizes, and allocate their result.
Violations allocating_ops(const Trace& trace) {
  const std::vector<bool> allocates =
      named(trace, Kind::op,
            {"aten::empty*", "aten::mm",    "aten::bmm",         "aten::addmm", "aten::add",
             "aten::sub",    "aten::mul",   "aten::div",         "aten::relu",  "aten::cat",
             "aten::sum",    "aten::clone", "aten::convolution", "aten::ones",  "aten::zeros",
             "aten::randn",  "aten::neg",   "aten::sin",         "aten::cos",   "aten::exp"});
  Violations ops;
  for (const Event op : trace.of(Kind::op)) {
    if (allocates[op.label_id()]) ops.push_back({op});
  }
  return ops;
}

void check_options(const Trace& trace, Audit& audit) {
  if (trace.of(Kind::op).empty()) return;
  const auto lacks = [&](std::string_view option, bool is_there) {
    if (is_asked(trace, option)) audit.add_checked();
    return is_asked(trace, option) && !is_there;
  };
  if (lacks("profile_memory", !trace.of(Kind::memory).empty()))
    audit.report(no_memory, allocating_ops(trace));
  if (lacks("record_shapes", trace.has_key("Input Dims") || trace.has_key("Input dims")))
    audit.report(no_shapes, allocating_ops(trace));
  if (lacks("with_stack", !trace.of(Kind::python).empty() || trace.has_key("Call stack")))
    audit.report(no_frames, 1);
}

/// For each thread, the first frame that shows it to have run something.
class Suspects {
 public:
  void add(Event frame, bool is_sure) {
    auto& [was_sure, first] = threads_[frame.row_id()];
    if (first && std::pair(!is_sure, frame.start()) >= std::pair(!was_sure, first.start())) return;
    was_sure = is_sure;
    first = frame;
  }

  void report(Audit& audit) const {
    for (const auto& [row, thread] : threads_)
      audit.flag(thread.first ? no_operators : maybe_no_operators, thread.second);
  }

 private:
  std::map<std::uint32_t, std::pair<bool, Event>> threads_;
};

void check_threads(const Trace& trace, Audit& audit) {
  std::vector<bool> has_ops(trace.rows().size());
  for (std::size_t row = 0; row < has_ops.size(); ++row) {
    const Events slices = trace.host_slices(row);
    has_ops[row] = std::ranges::find(slices, Kind::op, &Event::kind) != slices.end();
  }
  const std::vector<Event> frames = trace.events_with([&](const trace::Signature& event) {
    return event.kind == Kind::python && !has_ops[event.row];
  });
  audit.add_checked(trace.of(Kind::python).size());
  if (frames.empty()) return;

  const std::vector<bool> is_profiler = named(trace, Kind::python, {"*torch/*profiler.py(*"});
  const std::vector<bool> starts_thread = named(trace, Kind::python, {"*threading.py(*): start"});
  const std::vector<bool> is_model = named(trace, Kind::python, {"nn.Module: *", "*torch/nn/*"});
  const std::vector<bool> is_waiting =
      named(trace, Kind::python,
            {"<*", "*threading.py(*", "*queue.py(*", "*selectors.py(*", "*socket*.py(*",
             "*_weakrefset.py(*", "*multiprocessing/*", "*concurrent/*", "*asyncio/*", "*logging/*",
             "*tqdm/*", "*torch/_inductor/*"});
  // The profiler's own thread would have had its operators recorded, had it run any.
  std::vector<bool> is_profiled(trace.rows().size());
  for (const Event frame : frames) {
    if (is_profiler[frame.label_id()]) is_profiled[frame.row_id()] = true;
  }
  Suspects suspects;
  for (const Event frame : frames) {
    const std::uint32_t label = frame.label_id();
    // Before Python 3.12, a new thread leaves no frames of its own.
    if (is_model[label] || (starts_thread[label] && trace.of(Kind::op).empty())) {
      suspects.add(frame, true);
    } else if (!is_waiting[label] && !is_profiled[frame.row_id()] && frame.row().tid != "0") {
      suspects.add(frame, false);  // Under tid 0 are all the threads that PyTorch knows nothing of.
    }
  }
  suspects.report(audit);
}

void check(const Trace& trace, Audit& audit) {
  check_options(trace, audit);
  check_threads(trace, audit);
}

}  // namespace

Rule rule() {
  return {.id = "requested-data",
          .summary = "What the recording asked for is in the trace.",
          .explanation = explanation,
          .codes = {no_memory, no_shapes, no_frames, no_operators, maybe_no_operators},
          .needs_every_event = true,
          .check = check};
}

}  // namespace tracevet::check::rules::requested_data
