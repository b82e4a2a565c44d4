#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tracers/cupti/activities.hpp"

namespace softdev {

/// The buffers that the client has lent to CUPTI. Work takes its place in one as it is launched,
/// and a buffer goes back only when all in it is complete, so a later one may overtake it.
/// Use it under the process mutex, which it holds through the client's callbacks.
class Buffers {
 public:
  void set_callbacks(CUpti_BuffersCallbackRequestFunc request,
                     CUpti_BuffersCallbackCompleteFunc complete);
  bool has_callbacks() const { return request_ != nullptr; }
  void set_per_thread(bool per_thread) { per_thread_ = per_thread; }

  /// Whether this thread can add so many bytes without a new buffer.
  bool has_room(std::size_t bytes);
  /// Asks the client for a buffer, which it may refuse, in place of this thread's present one.
  void request();

  /// These two drop a record for which there is no room.
  void add(Activity activity);
  void reserve(std::uint64_t serial, Activity incomplete);
  /// Fills in what was reserved, unless that has been dropped or delivered. An empty record takes
  /// it out. Returns whether there was a reservation.
  bool complete(std::uint64_t serial, const Activity& activity);

  /// Kineto's history tells of this, and CUPTI's documentation does not: a kernel that is running
  /// as tracing is disabled, and is not flushed before it is enabled again, seems to end only then.
  void hold_unfinished();
  void end_held(std::int64_t now);

  /// A forced flush also delivers incomplete records, which then stay so.
  void flush(bool forced);
  /// Forgets the callbacks and every buffer, without delivering any.
  void abandon();

  /// Needs no lock.
  std::size_t take_dropped() { return dropped_.exchange(0); }

 private:
  struct Buffer {
    std::uint8_t* memory = nullptr;
    std::size_t size = 0;
    std::size_t most_records = 0;  ///< 0 for no limit.
    std::size_t used = 0;
    std::size_t incomplete = 0;
    bool is_full = false;
    std::vector<Activity> records;
    std::vector<std::size_t> held;  ///< Indices of records.
  };
  using Place = std::list<Buffer>::iterator;

  struct Reservation {
    Place buffer;
    std::size_t index;
  };

  std::thread::id writer() const;
  void give_up_reservations();
  void deliver(Place buffer);

  CUpti_BuffersCallbackRequestFunc request_ = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete_ = nullptr;
  bool per_thread_ = CUDA_VERSION >= 13000;
  std::list<Buffer> buffers_;
  std::map<std::thread::id, Place> open_;
  std::unordered_map<std::uint64_t, Reservation> reservations_;
  std::unordered_set<std::uint64_t> gone_;  ///< Unfinished work whose record cannot be completed.
  std::atomic<std::size_t> dropped_ = 0;
};

}  // namespace softdev
