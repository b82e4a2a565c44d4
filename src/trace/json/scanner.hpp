#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/finding.hpp"
#include "trace/limits.hpp"
#include "trace/outline.hpp"

namespace tracevet::trace {

/// Receives the parts of a trace in order, each as strict JSON.
class ScanListener {
 public:
  ScanListener() = default;
  ScanListener(const ScanListener&) = delete;
  ScanListener& operator=(const ScanListener&) = delete;
  virtual ~ScanListener() = default;

  virtual void on_header_key(std::string_view key, std::string_view value) = 0;
  virtual void on_event(std::string_view event, model::Place place) = 0;

  // The document's own brackets, and those of its list of events.
  virtual void on_events_key() {}
  virtual void on_open(char /*bracket*/) {}
  virtual void on_close() {}
};

/// Walks a trace's outer structure as its text arrives, mending what is broken and noting where.
/// How the text is divided between calls never changes the result.
class Scanner {
 public:
  /// Whether valid JSON may be changed, once the file has shown that its writer escaped nothing.
  enum class Paths : std::uint8_t { as_written, restored };

  Scanner(ScanListener& listener, const Limits& limits, Paths paths = Paths::as_written)
      : listener_(listener), limits_(limits), paths_(paths) {}

  /// Throws NotATrace or LimitPassed.
  void feed(std::string_view text);
  Outline finish();

  /// Where the text that is fed next starts, if `awaits_event`.
  model::Place place() const { return place_; }
  /// Whether all text so far is used up, and an event should come next.
  bool awaits_event() const { return part_ == Part::events && !needs_comma_ && pending_.empty(); }
  /// Passes over valid events that someone else has read, and the comma after them.
  void skip_events(std::uint64_t bytes, std::uint64_t newlines);

 private:
  enum class Part : std::uint8_t { start, header, events, after_end, ignored };
  enum class Text : std::uint8_t { continues, ends };
  class Pass;

  void scan_pending(Text text);

  ScanListener& listener_;
  Limits limits_;
  Paths paths_;
  Outline outline_;
  Part part_ = Part::start;
  bool needs_comma_ = false;
  std::optional<model::Place> last_comma_;  ///< Set until an item follows it.
  std::size_t header_keys_ = 0;
  std::int64_t patience_ = Limits::spare_looks;

  std::string pending_;         ///< Starts with an item whose end has not arrived.
  std::size_t tried_size_ = 0;  ///< How long `pending_` was when it was last scanned.
  model::Place place_;          ///< Of `pending_`.
};

}  // namespace tracevet::trace
