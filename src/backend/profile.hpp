#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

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
  bool work_without_correlation = false;
};

/// How to drive the back end in PyTorch. The worker gives these settings their meaning.
struct TorchSettings {
  std::map<std::string, std::variant<std::string, std::vector<std::string>>> values;
  std::map<std::string, std::string> environment;
};

/// All that tracevet knows about one back end. docs/backends.md describes the file.
struct Profile {
  std::string name;
  std::string summary;
  Signs signs;
  std::vector<EventPattern> events;
  std::array<util::Globs, role_names.size()> calls;
  util::Globs flow_starters;  ///< Besides kernel and graph launches, which always do.
  Quirks quirks;
  std::optional<TorchSettings> torch;  ///< Absent if traces can be checked, but nothing run.

  /// Its event patterns come before those of `common`.
  static Profile parse(std::string name, const config::Table& table, const Profile& common);

  Kind kind_of(std::string_view category, std::string_view event_name) const;
  Role role_of(std::string_view call_name) const;
};

}  // namespace tracevet::backend
