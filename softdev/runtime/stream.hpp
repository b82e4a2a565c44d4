#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>

namespace softdev {

/// Runs tasks in order on a thread of its own, which starts with the first task and never ends.
class Stream {
 public:
  /// A place in the queue: the number of tasks submitted up to there.
  using Ticket = std::uint64_t;

  Stream(int device, int id) : device_(device), id_(id) {}

  int device() const { return device_; }
  int id() const { return id_; }

  /// Blocks only while the queue is full.
  Ticket submit(std::function<void()> task);
  Ticket last_ticket() const;
  bool reached(Ticket ticket) const;
  void wait(Ticket ticket) const;

  /// Throws, once, the first exception that a task has thrown since the last call.
  void rethrow_failure();

 private:
  [[noreturn]] void serve();
  std::function<void()> next_task();

  int device_;
  int id_;
  mutable std::mutex mutex_;
  std::condition_variable task_submitted_;
  mutable std::condition_variable task_finished_;
  std::deque<std::function<void()>> queue_;
  Ticket submitted_ = 0;
  Ticket finished_ = 0;
  std::exception_ptr failure_;
};

}  // namespace softdev
