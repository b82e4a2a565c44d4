#pragma once

#include <atomic>
#include <memory>

#include "tracer/record.hpp"

namespace softdev {

/// Reads the clock that PyTorch times its operators with. On any other, a call could seem to fall
/// outside the operator that made it.
std::int64_t clock_ticks();

enum class Scope : std::uint8_t { op, annotation };

/// The records of one profiling session. Any thread may use it.
class Recording {
 public:
  /// The recording that runtime calls go to, or null if there is none or it is paused.
  static std::shared_ptr<Recording> current();
  static std::shared_ptr<Recording> open();
  /// No more calls go to it. Work that they launched still does.
  void close();
  void set_paused(bool paused) { paused_ = paused; }

  /// The operators and annotations that the calling thread is inside.
  void enter(Scope scope, int id) const;
  void leave(Scope scope) const;
  int innermost(Scope scope) const;

  void add(const Record& record);
  void clear();

  /// Takes the records that lie wholly inside the window, in nanoseconds and in order of start.
  Records finish(std::int64_t window_start, std::int64_t window_end);

 private:
  std::vector<int>& open_scopes(Scope scope) const;

  int serial_ = 0;
  std::atomic<bool> paused_ = false;
  Records records_;  ///< Under the process mutex.
};

}  // namespace softdev
