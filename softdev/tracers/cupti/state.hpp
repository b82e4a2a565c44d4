#pragma once

// What a client has asked of CUPTI. Its API changes this, and tracer.cpp acts on it.

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <vector>

#include "tracers/cupti/buffers.hpp"
#include "tracers/cupti/interface.hpp"
#include "tracing/tracer.hpp"

namespace softdev {

/// On or off for all functions of a domain, but for those that have been set since.
class Switches {
 public:
  void set_all(CUpti_CallbackDomain domain, bool on) { domains_[domain] = {.others = on}; }
  void set(CUpti_CallbackDomain domain, CUpti_CallbackId id, bool on) {
    domains_[domain].by_id[id] = on;
  }
  bool is_on(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    const Domain& found = domains_[domain];
    return found.by_id.contains(id) ? found.by_id.at(id) : found.others;
  }

 private:
  struct Domain {
    bool others = false;
    std::map<CUpti_CallbackId, bool> by_id;
  };
  std::map<CUpti_CallbackDomain, Domain> domains_;
};

struct Subscriber {
  CUpti_CallbackFunc callback = nullptr;  ///< Null if nobody has subscribed.
  void* user_data = nullptr;
  Switches wanted;
};

/// A set of the kinds that the stand-in writes, which fits in a record's tag.
using Kinds = std::uint64_t;
constexpr Kinds only(CUpti_ActivityKind kind) { return Kinds{1} << static_cast<unsigned>(kind); }

/// Under the process mutex, but for what is atomic.
struct CuptiState {
  Kinds enabled = 0;
  Switches recorded_calls;
  bool events_have_times = false;
  std::atomic<CUpti_TimestampCallbackFunc> clock = nullptr;
  Subscriber subscriber;
  Buffers buffers;
  Runtime runtime{};

  std::int64_t now() const {
    if (const CUpti_TimestampCallbackFunc own = clock) return static_cast<std::int64_t>(own());
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  }
};

/// Never destroyed: Kineto may stop as the process exits.
inline CuptiState& cupti() {
  static auto* const state = new CuptiState;
  return *state;
}

/// The calling thread's stack of this kind.
inline std::vector<std::uint64_t>& external_ids(CUpti_ExternalCorrelationKind kind) {
  thread_local std::array<std::vector<std::uint64_t>, CUPTI_EXTERNAL_CORRELATION_KIND_SIZE> stacks;
  return stacks.at(kind);
}

}  // namespace softdev
