#pragma once

// Which event of a trace is which of the device's records.

#include <vector>

#include "check/session/journal.hpp"

namespace tracevet::check {

struct Pairing {
  struct Pair {
    const DeviceRecord* record = nullptr;
    Event event;
  };

  std::vector<Pair> pairs;
  std::vector<const DeviceRecord*> lost;  ///< They must be in the trace, and are not.
  std::vector<Event> extra;               ///< They are no record that the trace may have.
  std::vector<Event> repeated;            ///< They are a record that another event already is.

  /// With no session, no record is due, and any may appear.
  static Pairing of(const Journal& journal, const Session* session, const Trace& trace);
};

}  // namespace tracevet::check
