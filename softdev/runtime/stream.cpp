#include "runtime/stream.hpp"

#include <thread>
#include <utility>

#include <ATen/Parallel.h>
#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/record_function.h>

// Null if PyTorch was built without OpenMP.
extern "C" [[gnu::weak]] void omp_set_num_threads(int count);

namespace softdev {
namespace {

// Queued work keeps its operands alive, so the host must not run ahead without bound.
constexpr Stream::Ticket queue_capacity = 1024;

/// Operators on OpenMP's helper threads would show in a trace of all threads.
void keep_kernels_on_this_thread() {
  at::get_num_threads();  // Its first call on a thread sets the count, which would undo ours.
  if (omp_set_num_threads != nullptr) omp_set_num_threads(1);
}

}  // namespace

Stream::Ticket Stream::submit(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  if (submitted_ == 0) std::thread([this] { serve(); }).detach();
  task_finished_.wait(lock, [&] { return submitted_ - finished_ < queue_capacity; });
  queue_.push_back(std::move(task));
  task_submitted_.notify_one();
  return ++submitted_;
}

Stream::Ticket Stream::last_ticket() const {
  const std::scoped_lock lock(mutex_);
  return submitted_;
}

bool Stream::reached(Ticket ticket) const {
  const std::scoped_lock lock(mutex_);
  return finished_ >= ticket;
}

void Stream::wait(Ticket ticket) const {
  std::unique_lock lock(mutex_);
  task_finished_.wait(lock, [&] { return finished_ >= ticket; });
}

void Stream::rethrow_failure() {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

std::function<void()> Stream::next_task() {
  std::unique_lock lock(mutex_);
  task_submitted_.wait(lock, [&] { return !queue_.empty(); });
  auto task = std::move(queue_.front());
  queue_.pop_front();
  return task;
}

void Stream::serve() {
  // Kernels are made of ATen's CPU operators, which neither the profiler nor autograd may see.
  const at::DisableRecordFunctionGuard unprofiled;
  const at::AutoDispatchBelowADInplaceOrView below_autograd;
  keep_kernels_on_this_thread();

  while (true) {
    std::exception_ptr failure;
    try {
      next_task()();
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = failure;
    ++finished_;
    task_finished_.notify_all();
  }
}

}  // namespace softdev
