#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backend/torch_settings.hpp"
#include "backend/vocabulary.hpp"
#include "config/table.hpp"
#include "util/glob.hpp"

namespace tracevet::backend {

/// What gives a back end away in a trace, strongest sign first.
struct Signs {
  util::Globs calls;
  util::Globs categories;
  util::Globs header_keys;
  util::Globs devices;
};

struct EventPattern {
  Kind kind;
  util::Globs categories;  ///< Empty matches any, as does `names`.
  util::Globs names;
};

/// Ways in which healthy traces of a back end depart from the rules.
struct Quirks {
  bool calls_overlap = false;
  bool slices_overlap = false;
  bool rough_device_clock = false;
  bool flows_start_at_operators = false;
  bool work_without_correlation = false;
  bool correlation_per_thread = false;
  bool unlisted_devices = false;
  bool tids_are_not_streams = false;
  bool bare_collective_kernels = false;
  bool flowless_driver_calls = false;
};

/// What to expect of device work.
struct WorkTraits {
  std::vector<std::string> kernel_args;
  std::vector<std::string> launched_kernel_args;  ///< Besides those, unless a graph replayed it.
  std::vector<std::string> copy_args;
  util::Globs awaited_copies;      ///< Names of the copies that a blocking call must wait for.
  util::Globs collective_kernels;  ///< Names of the kernels of PyTorch's own collectives.
  std::int64_t dependent_launch_since = 0;  ///< The first `computeMajor` that can do it.
  util::Globs host_filed_copies;  ///< Names of the copies whose device number is the host's.
  bool drained_by_event_syncs = false;
};

/// Which args an event may lack, and what some of them mean.
struct ArgTraits {
  util::Globs optional;  ///< An event may lack these though its like have them.
  std::optional<std::int64_t> unknown_stream;  ///< What the tracer writes when it cannot tell.
  /// A tracer that gives launches no External id is known by keys that it has, and `!keys` it
  /// lacks.
  std::vector<std::string> unlinked_tracer;
};

/// What building PyTorch for the back end, and running PyTorch's own tests, take.
struct Integration {
  std::map<std::string, std::string> build_variables;
  std::map<std::string, std::string> test_variables;  ///< For any build that has the back end.
  std::string platform;                               ///< Its name in a disabled-tests file.
  util::Globs kineto_symbols;  ///< A Kineto that can trace it exports a match.
};

/// All that tracevet knows about one back end. docs/extending.md describes the file.
struct Profile {
  std::string name;
  std::string summary;
  std::string simulates;  ///< The back end whose tracing library this one stands in for, if any.
  std::string caveat;     ///< What its traces never hold. Each gets it as a note.
  Signs signs;
  std::vector<EventPattern> events;
  std::array<util::Globs, role_names.size()> calls;
  util::Globs flow_starters;       ///< Besides kernel and graph launches, which always do.
  util::Globs dependent_launches;  ///< Calls whose kernels may start before the previous one ends.
  WorkTraits work;
  ArgTraits args;
  Quirks quirks;
  std::map<std::string, std::string> faults;  ///< What `--inject` can ask of it, with summaries.
  std::optional<TorchSettings> torch;         ///< Absent if traces can be checked, but nothing run.
  Integration integration;

  /// Its event patterns come before those of `common`.
  static Profile parse(std::string name, const config::Table& table, const Profile& common);

  /// Takes over what `vendor` knows about reading traces, since the same code of Kineto writes
  /// them.
  void inherit(const Profile& vendor);

  /// Empty if no pattern matches.
  std::optional<Kind> kind_of(std::string_view category, std::string_view event_name) const;
  Role role_of(std::string_view call_name) const;
};

}  // namespace tracevet::backend
