#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/json.hpp"
#include "util/duration.hpp"
#include "util/secrets.hpp"

namespace tracevet::check {

/// Readings of the wall clock, in nanoseconds since 1970, between which something happened.
struct Moment {
  util::Nanoseconds earliest = 0;
  util::Nanoseconds latest = 0;

  /// How far outside a time is, or 0.
  util::Nanoseconds distance_to(util::Nanoseconds time) const {
    return std::max({util::Nanoseconds{0}, earliest - time, time - latest});
  }
};

/// While the collection of device events was switched off.
struct Pause {
  Moment off;
  Moment on;
};

/// What a worker knows of one recording, without asking the profiler.
struct Session {
  std::int64_t torch_major = 0;
  std::int64_t torch_minor = 0;
  std::int64_t pid = 0;
  std::string process_name;  ///< Empty if it is not known, as is the next.
  std::string main_thread_name;
  std::vector<std::int64_t> threads;  ///< Those that were alive as it started or stopped.

  util::Nanoseconds prepared = 0;  ///< From then on, the tracer is to follow launches.
  Moment start;
  Moment stop;
  std::vector<Pause> pauses;
  util::Nanoseconds clock_step = 0;  ///< By how much the wall clock was set meanwhile.

  bool asks_for_device = false;
  bool filters_activities = false;
  bool is_exported_by_python = false;
  model::Json header = model::Json::object();  ///< A key that must be absent is null.

  /// How far the profiler's clock, which it calibrates anew each time, may be from the wall's.
  util::Nanoseconds tolerance() const {
    return (50 * util::microsecond) + ((stop.latest - start.earliest) / 2000) + clock_step;
  }
};

/// A name may also have been masked as a secret when it was saved.
inline bool is_known(const std::string& name) { return !name.empty() && !util::has_mask(name); }

void fields(auto& json, model::Is<Moment> auto& it) {
  json.time("earliest", it.earliest).time("latest", it.latest);
}

void fields(auto& json, model::Is<Pause> auto& it) {
  json.required("off", it.off).required("on", it.on);
}

void fields(auto& json, model::Is<Session> auto& it) {
  json("torch_major", it.torch_major)("torch_minor", it.torch_minor);
  json.required("pid", it.pid)("process_name", it.process_name);
  json("main_thread_name", it.main_thread_name)("threads", it.threads);
  json.time("prepared", it.prepared).required("start", it.start).required("stop", it.stop);
  json("pauses", it.pauses).time("clock_step", it.clock_step);
  json("asks_for_device", it.asks_for_device)("filters_activities", it.filters_activities);
  json("is_exported_by_python", it.is_exported_by_python)("header", it.header);
}

using model::from_json;  // NOLINT(misc-unused-using-decls): the library looks it up.
using model::to_json;    // NOLINT(misc-unused-using-decls): the library looks it up.

}  // namespace tracevet::check
