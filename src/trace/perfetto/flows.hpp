#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "trace/outline.hpp"
#include "trace/perfetto/drafts.hpp"
#include "trace/perfetto/slices.hpp"

namespace tracevet::trace::perfetto {

/// Turns Perfetto's three ways of joining events into Kineto's flow events.
class Flows {
 public:
  /// A flow id on a track event.
  struct Step {
    std::uint64_t id = 0;
    EventId slice = no_event;
    bool terminates = false;
    bool is_on_stream = false;
    bool has_sequence_number = false;
  };

  explicit Flows(Drafts& drafts) : drafts_(drafts) {}

  void add_step(const Step& step) { steps_.push_back(step); }
  /// GPU work, by the id of its render stage.
  void add_stage(std::uint64_t id, EventId work) { stages_.push_back({id, work}); }
  void add_submission(EventId call, std::uint64_t stage) { submissions_.push_back({stage, call}); }
  void add_wait(EventId work, std::uint64_t stage) { waits_.push_back({stage, work}); }

  /// Whether a call submits a stage with a higher id than any in the file.
  bool lacks_last_stages() const;

  /// Call it once slices have their ends.
  void write(const Slices& slices, Outline& outline);

 private:
  struct Reference {
    std::uint64_t stage;
    EventId event;
  };

  EventId work_of(std::uint64_t stage) const;
  void write_steps();
  void write_chain(std::span<const Step> chain);
  void write_submissions(Outline& outline);
  void write_submission(std::span<const Reference> stages, Outline& outline);
  void write_waits();

  Drafts& drafts_;
  std::vector<Step> steps_;
  std::vector<Reference> stages_;
  std::vector<Reference> submissions_;
  std::vector<Reference> waits_;
};

}  // namespace tracevet::trace::perfetto
