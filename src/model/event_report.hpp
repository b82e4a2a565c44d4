#pragma once

#include <string>
#include <vector>

#include "model/finding.hpp"
#include "util/duration.hpp"

namespace tracevet::model {

struct EventArg {
  std::string key;
  std::string text;  ///< A string's content, or else the value's JSON.
  bool is_string = false;
};

/// One event, with what links it to others. What does not apply to it is empty.
struct ListedEvent {
  std::string kind;
  std::string name;
  std::string category;
  std::string kernel_class;
  std::string op;      ///< The innermost operator that led to it.
  std::string launch;  ///< The call that ran it on the device.
  std::string pid;
  std::string tid;
  util::Nanoseconds start = 0;
  util::Nanoseconds duration = 0;
  Place place;
  std::vector<EventArg> args;
};

/// One page of a listing, which may be too long to hold at once. What is rendered from the pages
/// joins up to one document. Only a listing of nothing has an empty page.
struct EventReport {
  std::string path;
  std::vector<ListedEvent> events;  ///< By start.
  bool is_first = true;
  bool is_last = true;
};

}  // namespace tracevet::model
