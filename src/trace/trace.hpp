#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backend/registry.hpp"
#include "trace/reader.hpp"

namespace tracevet::trace {

using backend::Kind;
using backend::Role;

class Event;
class Events;

/// What the back end's profile makes of one category and name.
struct Label {
  std::string_view category;
  std::string_view name;
  Kind kind = Kind::other;
  Role role = Role::none;
  bool starts_flow = false;
};

/// A thread of a process, or a stream of a device.
struct Row {
  std::string_view pid;
  std::string_view tid;
  std::uint32_t process = 0;  ///< The same for rows with the same pid.
};

/// When the profiler was recording, as far as the trace says.
struct Window {
  std::optional<Nanoseconds> start;
  std::optional<Nanoseconds> end;
};

/// Finds an arg quickly. Get one from `Trace::key`.
enum class ArgKey : std::uint32_t {};

constexpr EventId no_event = ~EventId{0};

/// How events belong together. Built once, and read through Event and Trace.
struct Links {
  // Sorted by correlation, then by start.
  std::vector<EventId> calls;
  std::vector<EventId> work;
  std::vector<EventId> waits;

  std::vector<EventId> by_external_id;            ///< Operators and annotations.
  std::vector<std::vector<EventId>> host_slices;  ///< By row, then outermost first.
  std::vector<std::vector<EventId>> device_work;  ///< By row, then by start.

  // By event.
  std::vector<EventId> parent;
  std::vector<EventId> flow;
  std::vector<std::uint32_t> first_work;  ///< For a call, an index into `work`.

  std::vector<EventId> stray_finishes;
};

/// A trace, classified and linked. Events refer to it, so it stays where it is made.
/// Include trace/event.hpp to use it.
class Trace {
 public:
  /// The registry must outlive it. See `read_contents` for what it throws.
  Trace(std::unique_ptr<Source> file, const backend::Registry& registry,
        const ReadOptions& options);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace() = default;

  const Contents& contents() const { return contents_; }
  const Header& header() const { return contents_.header; }
  const backend::Profile& profile() const { return *profile_; }
  const backend::KernelClassifier& classifier() const { return classifier_; }
  const Window& window() const { return window_; }
  /// How far apart two times can be from rounding alone.
  Nanoseconds resolution() const { return resolution_; }
  /// Whether damage to the file may have cost events.
  bool has_lost_events() const;

  EventId size() const { return static_cast<EventId>(kinds_.size()); }
  Event operator[](EventId id) const;
  const std::vector<Label>& labels() const { return labels_; }
  const std::vector<Row>& rows() const { return rows_; }

  /// In the file's order.
  Events of(Kind kind) const;
  /// Runtime and driver calls, by correlation.
  Events calls() const;
  /// Kernels, copies and memsets, by correlation.
  Events work() const;
  Events calls_with(std::int64_t correlation) const;
  Events waits_with(std::int64_t correlation) const;
  /// The operators and annotations that have this External id.
  Events named_by(std::int64_t external_id) const;
  /// The timed operators, annotations and calls of a row, by start and outermost first.
  Events host_slices(std::size_t row) const;
  /// The timed work of a row, by start.
  Events device_work(std::size_t row) const;
  /// Flow finishes of a launch that sit on no event with its correlation.
  Events stray_finishes() const;

  /// The key must be among the `wanted_args` that the trace was read with.
  ArgKey key(std::string_view name) const;
  std::vector<ArgKey> keys_matching(std::string_view glob) const;

 private:
  friend class Event;

  void apply(const backend::Profile& profile);
  backend::Evidence evidence() const;
  void name_rows();
  void sort_into_kinds();
  void find_window();

  Contents contents_;
  util::Globs wanted_args_;
  const backend::KernelClassifier& classifier_;
  const backend::Profile* profile_ = nullptr;
  std::vector<Label> labels_;
  std::vector<Row> rows_;
  std::vector<Kind> kinds_;
  std::array<std::vector<EventId>, backend::kind_names.size()> by_kind_;
  Window window_;
  Nanoseconds resolution_ = 1;
  Links links_;
};

}  // namespace tracevet::trace
