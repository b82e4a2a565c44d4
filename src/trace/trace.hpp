#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backend/registry.hpp"
#include "trace/links.hpp"
#include "trace/merged_ranks.hpp"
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
  bool is_known = false;  ///< The profile lists it, if only as `other`.
};

/// A thread of a process, or a stream of a device.
struct Row {
  std::string_view pid;
  std::string_view tid;
  std::uint32_t process = 0;     ///< The same for rows with the same pid.
  std::string_view written_pid;  ///< In one rank of a merged file, it is not `pid`.
};

/// When the profiler was recording, as far as the trace says.
struct Window {
  std::optional<Nanoseconds> start;
  std::optional<Nanoseconds> end;
};

/// Finds an arg quickly. Get one from `Trace::key`.
enum class ArgKey : std::uint32_t {};

/// A trace, classified and linked. Events refer to it, so it stays where it is made.
/// Include trace/event.hpp to use it.
class Trace {
 public:
  /// The registry must outlive it. See `read_contents` for what it throws.
  Trace(std::unique_ptr<Source> file, const backend::Registry& registry,
        const ReadOptions& options);
  /// One rank of a merged file, as it was before the merging. `file` must outlive it.
  Trace(const Trace& file, const MergedRank& rank, unsigned threads);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace() = default;

  /// Of one rank of a merged file, only the columns and dictionaries.
  const Contents& contents() const { return contents_; }
  const Header& header() const { return file_->contents_.header; }
  Format format() const { return file_->contents_.outline.format; }
  /// Whether the file's writer leaves this arg out of all device work.
  bool omits(std::string_view arg) const;
  const backend::Profile& profile() const { return *profile_; }
  const backend::KernelClassifier& classifier() const { return classifier_; }
  const Window& window() const { return window_; }
  /// How far apart two times can be from rounding alone.
  Nanoseconds resolution() const { return resolution_; }
  /// Whether damage to the file may have cost events.
  bool has_lost_events() const;
  /// Empty unless a tool has merged ranks into this file. Ids then link within each.
  const std::vector<MergedRank>& merged_ranks() const { return merged_ranks_; }

  EventId size() const { return static_cast<EventId>(contents_.columns.size()); }
  Event operator[](EventId id) const;
  const std::vector<Label>& labels() const { return labels_; }
  const std::vector<Row>& rows() const { return rows_; }

  /// How many events have a signature for which `holds`. It does not look at each event.
  template <typename Predicate>
  std::size_t count_events(const Predicate& holds) const {
    const Columns& columns = contents_.columns;
    std::size_t count = 0;
    for (std::size_t index = 0; index < columns.signatures.size(); ++index) {
      const EventId events = columns.signature_counts[index];
      if (events > 0 && holds(columns.signatures[index])) count += events;
    }
    return count;
  }

  /// Those events, in the file's order. It costs little if there are none.
  std::vector<Event> events_with(const std::function<bool(const Signature&)>& holds) const;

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
  /// Further ends of a launch's whole flow: second starts, and finishes on the host.
  Events spare_ends() const;
  /// Whether flows also join the nodes of a graph, of which only the roots finish the launch's.
  bool has_node_flows() const { return links_.has_node_flows; }

  /// The key must be among the `wanted_args` that the trace was read with.
  ArgKey key(std::string_view name) const;
  std::vector<ArgKey> keys_matching(std::string_view glob) const;

  // These know of every key, whether or not its values were kept.
  bool has_key(std::string_view name) const;
  /// The names of the args that the events with this `Event::key_list` have.
  std::vector<std::string_view> keys_in(std::uint32_t key_list) const;

 private:
  friend class Event;

  std::map<std::uint32_t, std::string> process_names() const;
  void name_labels();
  void apply(const backend::Profile& profile);
  backend::Evidence evidence() const;
  void name_rows();
  void sort_into_kinds(unsigned threads);
  void find_window();
  void find_ranks();
  void copy_events(const MergedRank& rank);

  const Trace* file_ = this;
  util::Globs wanted_args_;
  Contents contents_;
  const backend::KernelClassifier& classifier_;
  const backend::Profile* profile_ = nullptr;
  std::vector<Label> labels_;
  std::vector<Row> rows_;
  KindIndex kinds_;
  Window window_;
  Nanoseconds resolution_ = 1;
  std::vector<MergedRank> merged_ranks_;
  std::vector<std::uint32_t> rank_indexes_;  ///< By event, if there are merged ranks.
  std::int64_t correlation_offset_ = 0;
  Interner own_pids_;
  Links links_;
};

}  // namespace tracevet::trace
