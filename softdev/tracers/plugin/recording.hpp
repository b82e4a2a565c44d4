#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "tracing/record.hpp"

namespace softdev {

enum class Scope : std::uint8_t { op, annotation };

/// The records of one profiling session. Any thread may use it.
class Recording {
 public:
  /// Replaces the one before.
  static std::shared_ptr<Recording> open();
  /// Null before the first.
  static std::shared_ptr<Recording> latest();

  /// No more calls go to it. Work that they launched still does.
  void close() { closed_ = true; }
  void set_paused(bool paused) { paused_ = paused; }

  /// The operators and annotations that the calling thread is inside.
  void enter(Scope scope, std::uint64_t id) const;
  void leave(Scope scope) const;

  /// Gives a call of this thread its ids and its row, unless no calls are being taken.
  bool admit(Record& call) const;
  /// Ignores what another recording admitted.
  void add(const Record& record);
  void clear();

  /// Takes the records that lie wholly inside the window, in nanoseconds and in order of start.
  Records finish(std::int64_t window_start, std::int64_t window_end);

 private:
  std::vector<std::uint64_t>& open_scopes(Scope scope) const;
  std::uint64_t innermost(Scope scope) const;

  std::uint64_t serial_ = 0;
  std::atomic<bool> paused_ = false;
  std::atomic<bool> closed_ = false;
  Records records_;  ///< Under the process mutex.
};

}  // namespace softdev
