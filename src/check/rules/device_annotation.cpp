#include <algorithm>
#include <map>
#include <set>

#include "check/edits.hpp"
#include "check/recording.hpp"
#include "check/rule.hpp"
#include "util/sort.hpp"

namespace tracevet::check::rules::device_annotation {
namespace {

constexpr std::string_view explanation = R"(
Kineto repeats an annotation on each stream, from the first to the last work that was launched directly
inside it. People read that as the annotation's device time. The two are matched by `External id`.

Kineto never counts work that another thread launched meanwhile, and that gets a note. Every
training step leaves out its backward pass in this way, so autograd's work gets the note only where
it is nearly all the work that there was.
)";

std::string with_work(const Violation& pair) { return relate(pair, "leaves out"); }

constexpr std::string_view impact =
    "the device time of these annotations is wrong; kernel times are unaffected";
constexpr Code wrong_row{"wrong-row", warning, "it is on a row where none of its work ran",
                         "{share:device annotation} sat on a row where none of their work ran",
                         impact};
constexpr Code too_short{"too-short",
                         warning,
                         "it leaves out work that was launched inside it",
                         "{share:device annotation} left out work that was launched inside them",
                         impact,
                         with_work};
constexpr Code too_long{
    "too-long", warning, "it starts or ends where none of its work does",
    "{share:device annotation} reached beyond the work that was launched inside them", impact};
constexpr Code missing{"missing",
                       warning,
                       "an annotation with work is not repeated, though others are",
                       "{count:annotation} had work on a stream, but no copy there",
                       impact,
                       with_work};
constexpr Code never_repeated =
    missing.variant("never-repeated", note, "none is, in a trace from late 2024 or after");
constexpr Code other_threads{
    "other-threads",
    note,
    "it leaves out work that another thread launched",
    "{share:device annotation} left out work that another thread launched meanwhile",
    "they show less than the device did in that time; kernel times are unaffected",
    with_work};

/// The work that one annotation launched on one row.
struct Extent {
  Event first;
  Event last;
  bool is_repeated = false;

  void include(Event work) {
    if (!first || work.start() < first.start()) first = work;
    if (!last || work.end() > last.end()) last = work;
  }
};

/// Which annotation each piece of work was launched in.
struct Launches {
  std::map<std::pair<trace::EventId, std::uint32_t>, Extent> extents;  ///< By annotation and row.
  /// By row: work that was launched in no annotation.
  std::vector<std::vector<trace::EventId>> loose;
  std::vector<Nanoseconds> idle;    ///< The times of launches that have no work.
  std::set<trace::EventId> unsure;  ///< Annotations that may have had other work than this.

  explicit Launches(const Trace& trace) : loose(trace.rows().size()), trace_(trace) {
    for (std::size_t row = 0; row < loose.size(); ++row) read_thread(trace.host_slices(row));
    for (std::vector<trace::EventId>& row : loose)
      util::sort_by(row, [&](trace::EventId work) { return trace[work].parent().start(); });
    util::sort_by(idle, [](Nanoseconds time) { return time; });
  }

 private:
  /// Rounding, or annotations that do not nest, hide which one the profiler took for the inner.
  bool is_unclear(Event annotation, const std::vector<Event>& open, Event previous_call) const {
    return (!open.empty() && !contains(open.back(), annotation, trace_.resolution())) ||
           annotation.arg(finished_).is_false() ||
           (previous_call && annotation.start() - previous_call.start() <= trace_.resolution());
  }

  void read_thread(Events slices) {
    std::vector<Event> open;
    Event previous;  // The last call with work.
    Nanoseconds last_edge = -util::longest_time;
    const auto doubt = [&] {
      if (!open.empty()) unsure.insert(open.back().id());
    };
    for (const Event slice : slices) {
      if (slice.kind() == Kind::op) continue;
      for (; !open.empty() && open.back().end() <= slice.start(); open.pop_back())
        last_edge = open.back().end();
      if (slice.kind() == Kind::annotation) {
        const bool is_tangled = is_unclear(slice, open, previous);
        if (is_tangled) doubt();
        open.push_back(slice);
        if (is_tangled) doubt();
      } else if (slice.has_work()) {
        previous = slice;
        if (slice.start() - last_edge < trace_.resolution() && trace_.resolution() > 1) doubt();
        add(slice, open.empty() ? Event() : open.back());
      } else if (asks_for_work(slice.role())) {
        idle.push_back(slice.start());
      }
    }
  }

  void add(Event call, Event annotation) {
    const bool is_replay = call.role() == Role::graph_launch;
    for (const Event work : call.work()) {
      if (!work.is_timed() || work.kind() == Kind::graph_node) continue;
      if (!annotation) {
        loose[work.row_id()].push_back(work.id());
      } else if (is_replay && work.arg(moved_)) {
        unsure.insert(annotation.id());
      } else {
        extents[{annotation.id(), work.row_id()}].include(work);
      }
    }
  }

  const Trace& trace_;
  trace::ArgKey finished_ = trace_.key("finished");
  trace::ArgKey moved_ = trace_.key("original_stream");
};

class Judge {
 public:
  Judge(const Trace& trace, Audit& audit) : trace_(trace), audit_(audit), launches_(trace) {}

  void run() {
    bool are_all_matched = true;
    for (const Event copy : trace_.of(Kind::device_annotation)) {
      const Events named = trace_.named_by(copy.external_id());
      const bool is_matched = copy.is_timed() && named.size() == 1 &&
                              named.front().name() == copy.name() && named.front().is_timed();
      are_all_matched &= is_matched;
      if (is_matched) judge(copy, named.front());
    }
    if (are_all_matched) find_missing();
  }

 private:
  void judge(Event copy, Event host) {
    audit_.add_checked();
    const auto own = launches_.extents.find({host.id(), copy.row_id()});
    if (own != launches_.extents.end()) own->second.is_repeated = true;
    if (launches_.unsure.contains(host.id())) return;
    if (own == launches_.extents.end()) return judge_row(copy, host);

    const auto& [first, last, is_repeated] = own->second;
    const bool starts_right =
        first.start() - copy.start() <= margin_ || has_edge(copy, host, &Event::start);
    const bool ends_right = copy.end() - last.end() <= margin_ || has_edge(copy, host, &Event::end);
    if (!contains(copy, first, slack_) || !contains(copy, last, slack_)) {
      audit_.flag(too_short, copy, contains(copy, first, slack_) ? last : first);
    } else if (!starts_right || !ends_right) {
      if (is_whole(copy, host))
        audit_.flag(too_long, copy, moved_work(copy, host, starts_right ? last : first));
    } else {
      judge_other_threads(copy, host);
    }
  }

  /// The annotation's work on another row, which may be what this one was drawn around.
  Event moved_work(Event copy, Event host, Event otherwise) const {
    constexpr int most_rows = 16;
    auto extent = launches_.extents.lower_bound({host.id(), 0});
    for (int row = 0;
         row < most_rows && extent != launches_.extents.end() && extent->first.first == host.id();
         ++row, ++extent) {
      const Event work = extent->second.first;
      if (work.row_id() != copy.row_id() && contains(copy, work, slack_)) return work;
    }
    return otherwise;
  }

  void judge_row(Event copy, Event host) {
    const auto any = launches_.extents.lower_bound({host.id(), 0});
    if (any == launches_.extents.end() || any->first.first != host.id()) return;
    if (has_edge(copy, host, &Event::start) || !is_whole(copy, host)) return;
    audit_.flag(wrong_row, copy, any->second.first);
    launches_.unsure.insert(host.id());  // It is not missing as well.
  }

  void judge_other_threads(Event copy, Event host) {
    const std::vector<trace::EventId>& row = launches_.loose[copy.row_id()];
    const auto launched = [&](trace::EventId work) { return trace_[work].parent().start(); };
    const auto from = std::ranges::upper_bound(row, host.start(), {}, launched);
    const auto to = std::ranges::lower_bound(from, row.end(), host.end(), {}, launched);
    if (from == to) return;
    const Event outside = trace_[contains(copy, trace_[to[-1]], slack_) ? *from : to[-1]];
    if (contains(copy, outside, slack_) || outside.parent().row().process != host.row().process)
      return;
    const Events own =
        trace_.host_slices(host.row_id()).between(&Event::start, host.start(), host.end());
    if (!is_backward(outside) || own.size() < static_cast<std::size_t>(to - from))
      audit_.flag(other_threads, copy, outside);
  }

  static bool is_backward(Event work) {
    constexpr int deepest = 64;
    Event op = work.op();
    for (int depth = 0; op && depth < deepest; ++depth, op = op.op()) {
      if (op.name().starts_with("autograd::engine")) return true;
    }
    return false;
  }

  void find_missing() {
    const Code& code = trace_.of(Kind::device_annotation).empty() ? never_repeated : missing;
    for (const auto& [key, extent] : launches_.extents) {
      const Event host = trace_[key.first];
      // With no External id, the profiler did not know where the work came from.
      if (extent.is_repeated || launches_.unsure.contains(key.first) ||
          extent.first.parent().external_id() == 0)
        continue;
      if (!cut().goes_through(host) && !cut().goes_through(extent.last))
        audit_.flag(code, host, extent.first);
    }
  }

  /// Whether all the work that the annotation may have had is in the file.
  bool is_whole(Event copy, Event host) {
    const auto idle = std::ranges::lower_bound(launches_.idle, host.start());
    return (idle == launches_.idle.end() || *idle > host.end()) && !cut().goes_through(host) &&
           !cut().goes_through(copy);
  }

  /// Whether the copy starts, or ends, with anything on its row that may have come from within the
  /// annotation. Some tracers count waits, and the work of inner annotations.
  bool has_edge(Event copy, Event host, Nanoseconds (Event::*edge)() const) {
    if (edges_.empty()) {
      for (const Events events : {trace_.work(), trace_.of(Kind::device_wait)}) {
        for (const Event event : events) {
          edges_.emplace(std::pair(event.row_id(), event.start()), event);
          edges_.emplace(std::pair(event.row_id(), event.end()), event);
        }
      }
    }
    const Nanoseconds time = (copy.*edge)();
    constexpr int most_tries = 64;
    auto next = edges_.lower_bound({copy.row_id(), time - margin_});
    for (int tries = 0;
         next != edges_.end() && next->first <= std::pair(copy.row_id(), time + margin_); ++next) {
      const Event event = next->second;
      const bool is_within = !event.parent() || contains(host, event.parent(), slack_);
      if (++tries > most_tries || (is_within && (event.*edge)() == next->first.second)) return true;
    }
    return false;
  }

  const Cut& cut() {
    if (!cut_) cut_ = Cut::of(trace_);
    return *cut_;
  }

  const Trace& trace_;
  Audit& audit_;
  Launches launches_;
  Nanoseconds slack_ = (2 * trace_.resolution()) + audit_.tolerance();
  Nanoseconds margin_ = slack_ + util::microsecond;  ///< Kineto has widened them by up to 1 us.
  std::multimap<std::pair<std::uint32_t, Nanoseconds>, Event> edges_;
  std::optional<Cut> cut_;
};

void check(const Trace& trace, Audit& audit) {
  if (trace.of(Kind::annotation).empty() || trace.work().empty()) return;
  if (!trace.of(Kind::device_annotation).empty() || is_recent(trace)) Judge(trace, audit).run();
}

}  // namespace

Rule rule() {
  return {.id = "device-annotation",
          .summary = "An annotation's copy on a stream spans the work that was launched inside it.",
          .explanation = explanation,
          .codes = {wrong_row, too_short, too_long, missing, never_repeated, other_threads},
          .args = {"finished", "original_stream"},
          .tolerance = 0,
          .needs_every_event = true,
          .aspects = about_times | about_links,
          .check = check};
}

}  // namespace tracevet::check::rules::device_annotation
