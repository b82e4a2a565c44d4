#pragma once

// The device's own account of what it did, which tracevet holds each trace to. It lists every call
// and all work, whether or not the profiler asked to hear of them, and no fault reaches it.
// backends/tracers/ says how each type of entry must appear in a trace.

#include <array>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "tracing/record.hpp"

namespace softdev {

/// One line of the journal. The journal is itself a trace, so that any viewer opens it.
class Entry {
 public:
  /// A fact that has no time, such as a device's properties.
  explicit Entry(std::string_view type, std::string_view name = {});
  /// Has those of the record's fields that mean the same to every vendor. The entry of a call must
  /// be made on the call's thread.
  Entry(std::string_view type, std::string_view name, const Record& record);

  Entry& set(std::string_view key, std::integral auto value) {
    return set_json(key, std::to_string(value));
  }
  Entry& set(std::string_view key, double value);
  Entry& set(std::string_view key, std::string_view text);
  Entry& set(std::string_view key, const std::array<int, 3>& extent);
  Entry& set_json(std::string_view key, std::string_view json);

  /// Does nothing until the journal has been opened.
  void write() const;

 private:
  std::string json_;  ///< It lacks its closing braces.
};

/// "kernel", "copy", "memset", "marker" or "call"
std::string_view type_of(const Record& record);

/// What a tool shows for a symbol: its C++ name if it has one, or else the symbol.
std::string demangled(const std::string& symbol);

/// Each tracer's folder defines this. It writes a "device" entry for each device, and a "library"
/// entry with the versions that the tracer reports.
void journal_machine();

}  // namespace softdev
