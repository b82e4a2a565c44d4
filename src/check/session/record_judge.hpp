#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "check/session/journal.hpp"
#include "check/session/row_names.hpp"

namespace tracevet::check {

constexpr std::string_view wrong_field_impact =
    "whatever is worked out from that field is wrong; the others are unaffected";
constexpr Code wrong_field{
    "wrong-field", Severity::error, "an event's name, row or arg is not the device's",
    "`{subject}` is not what the device reported, in {count:place}", wrong_field_impact};
constexpr Code missing_field{"missing-field", Severity::error,
                             "an arg or header key that the device reported is not there",
                             "`{subject}` is missing in {count:place}", wrong_field_impact};
constexpr Code wrong_time{"wrong-time", Severity::error,
                          "an event's start or duration is not the device's",
                          "`{subject}` is not what the device measured, in {count:event}",
                          "those times, and totals made from them, are wrong"};
constexpr Code wrong_flow{"wrong-flow", Severity::error,
                          "an event lacks its end of a flow, or has one too many",
                          "`{subject}` is missing or out of place for {count:event}",
                          "viewers draw the wrong arrows; times are unaffected"};

/// Holds each field of an event, or of the header, to the journal's entry for it.
class RecordJudge {
 public:
  /// The session may be null. The trace has been read with every arg.
  RecordJudge(const Journal& journal, const Session* session, const Trace& trace,
              Mismatches& mismatches);

  /// Whether this profiler writes all that the forms say. If not, what it writes must be right.
  bool is_complete() const { return is_complete_; }

  void check(const DeviceRecord& record, Event event);
  void check_header(const model::Json& header);

 private:
  /// `event` is none for a part of the header.
  PatternSource source_of(Event entry, Event event) const;
  std::optional<Wanted> link_of(Event event, bool or_correlation) const;

  void check_times(const DeviceRecord& record, Event event);
  void check_row(const RowForm& form, const PatternSource& source, Event event);
  void check_flows(const EventForm& form, Event event);
  void check_object(const std::string& owner, const FieldPatterns& fields, Event entry,
                    const model::Json& object);
  void check_field(std::string_view owner, std::string_view key, std::span<const Pattern> choices,
                   const PatternSource& source, const std::optional<Value>& found, Event event);
  bool admits(const Wanted& wanted, const Value& found);

  const Journal& journal_;
  const Session* session_;
  const Trace& trace_;
  Mismatches& mismatches_;
  bool is_complete_;
  Nanoseconds base_time_;
  RowNames names_;
  std::unordered_map<std::int64_t, std::vector<Event>> flows_;
  std::unordered_map<std::string, trace::ArgKey> keys_;
  std::unordered_set<std::string> agreed_;  ///< Lists and objects that need not be parsed again.
  std::set<std::string_view> profiled_threads_;
  std::map<std::string, std::uint32_t> row_of_queue_;
  std::map<std::uint32_t, std::string> queue_of_row_;
  std::set<std::pair<const RowForm*, std::uint32_t>> named_rows_;
};

}  // namespace tracevet::check
