#pragma once

#include <mutex>

#include <pthread.h>

namespace softdev {

/// Guards a library's process-wide tables. It is held across fork(), so that no child inherits it
/// locked by a thread that the child lacks. Never wait for the device while holding it.
inline std::mutex& process_mutex() {
  static std::mutex mutex;
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  return mutex;
}

}  // namespace softdev
