#pragma once

// All that the device and a tracer know of each other. They are built as separate libraries, and
// this folder includes nothing of PyTorch's.

#include <cstdint>
#include <ctime>

#include "tracing/record.hpp"

namespace softdev {

constexpr int device_count = 2;

/// In nanoseconds since 1970.
inline std::int64_t wall_clock() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
}

/// What a tracer may ask of the runtime, on behalf of the profiler.
struct Runtime {
  /// A traced call, which waits for every stream of the thread's current device.
  void (*synchronize_device)();
};

/// Hears of every call and all work, from any thread. The runtime holds no lock meanwhile.
class Tracer {
 public:
  Tracer() = default;
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  virtual ~Tracer() = default;

  /// The clock that records are timed by.
  virtual std::int64_t now() = 0;
  /// Reads it, and notes when that was.
  std::int64_t now_at(Moment& wall) {
    wall.earliest = wall_clock();
    const std::int64_t ticks = now();
    wall.latest = wall_clock();
    return ticks;
  }

  /// A call begins on this thread. Returns whether to trace it and its work; if so, sets its ids.
  virtual bool enter(Record& call) = 0;
  /// A traced call has work or a marker for a stream. It has no times yet.
  virtual void queue(const Record& /*work*/) {}
  /// A traced call has ended, on its thread, or its work has, on the stream's. Either may be first.
  /// Faults act here: they may alter a record, report it twice, or withdraw it instead.
  virtual void report(const Record& record) = 0;
  /// It will never be reported: a fault has lost it, or the call threw.
  virtual void withdraw(const Record& /*record*/) {}
  /// Follows the report, or stands in its place if the record is not traced. The tracer writes in
  /// the journal what a profiler should make of it. No fault reaches this.
  virtual void journal(const Record& record) = 0;
  /// Ends every `enter`, traced or not, after the call's report. No fault reaches this.
  virtual void leave(const Record& /*call*/) {}
};

}  // namespace softdev
