#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "check/audit.hpp"
#include "check/session/forms.hpp"
#include "check/session/session.hpp"

namespace tracevet::check {

/// An event that the device's journal says a trace may have.
struct DeviceRecord {
  Event entry;
  const EventForm* form = nullptr;
  Moment start;
  Moment end;
  Nanoseconds launched = 0;  ///< When the host asked for it.
  bool is_work = false;      ///< Or a marker: it ran on a stream.
};

/// All that a simulated device did in one process, by its own account.
class Journal {
 public:
  /// Takes the file, read with every arg. Throws Error if it is no whole journal.
  Journal(std::unique_ptr<Trace> entries, const model::Json& header);

  const TracerForms& forms() const { return forms_; }
  /// In order of start.
  const std::vector<DeviceRecord>& records() const { return records_; }
  const std::vector<Event>& devices() const { return devices_; }
  Event library() const { return library_; }
  const std::string& pid() const { return pid_; }

  /// An arg of the entry, or its `name`, `pid`, `tid` or `correlation`.
  std::optional<Wanted> field(Event entry, const std::string& name) const;

 private:
  void add_records(Event entry);
  trace::ArgValue arg(Event entry, const std::string& name) const;

  std::unique_ptr<Trace> entries_;
  TracerForms forms_;
  std::string pid_;
  std::vector<DeviceRecord> records_;
  std::vector<Event> devices_;
  Event library_;
  mutable std::unordered_map<std::string, trace::ArgKey> keys_;
};

/// The header's `baseTimeNanoseconds`, or 0.
Nanoseconds base_time_of(const Trace& trace);

}  // namespace tracevet::check
