#pragma once

#include <cstdint>
#include <string>

namespace tracevet::ci {

/// What a plan is for.
struct Event {
  enum class Kind : std::uint8_t { pull_request, merge_queue, push, tag, manual, schedule, other };

  Kind kind = Kind::pull_request;
  std::string name;  ///< GitHub's.
  std::string ref;   ///< The branch or tag that is pushed, or merged into. Empty stands for any.
  std::string base;  ///< A revision, or empty if none is known.
  std::string head;  ///< A revision, or empty for the working tree.
  std::string cron;  ///< The schedule that fired. Empty stands for any.
  bool is_local = false;  ///< Supposed by a developer, not sent by GitHub.
  bool is_fork = false;
  bool is_from_dependabot = false;
  bool is_forced = false;
  bool is_deletion = false;

  bool has_diff() const;
  /// "a fork's pull request into 'main'"
  std::string describe() const;
};

/// What the user says of the event; each is empty or false if nothing.
struct EventFlags {
  std::string name;
  std::string branch;
  std::string tag;
  std::string base;
  std::string head;
  bool fork = false;
  bool dependabot = false;
};

/// GitHub's event, unless the flags name another kind, with the flags laid over it.
Event read_event(const EventFlags& flags);

}  // namespace tracevet::ci
