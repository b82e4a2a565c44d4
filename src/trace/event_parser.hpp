#pragma once

#include <memory>
#include <span>

#include "trace/columns.hpp"
#include "util/glob.hpp"

namespace tracevet::trace {

/// Turns strict JSON into columns, with simdjson. One to a thread.
class EventParser {
 public:
  /// What `parse` needs after the text, and before it.
  static constexpr std::size_t padding = 128;
  static constexpr std::size_t lead = 1;

  /// Args whose keys match `wanted_args` are kept. All others are only validated.
  EventParser(Dictionaries& dictionaries, const util::Globs& wanted_args);
  EventParser(const EventParser&) = delete;
  EventParser& operator=(const EventParser&) = delete;
  ~EventParser();

  /// `text` is a run of events, each followed by a comma, within a buffer that has `lead` spare
  /// bytes before it and `padding` after. Returns false unless it is all strict JSON.
  bool parse(std::span<char> text);

  /// The events of the last successful `parse`, placed from the start of its text.
  const Columns& batch() const;
  std::uint64_t newlines() const;

 private:
  class Walker;
  std::unique_ptr<Walker> walker_;
};

}  // namespace tracevet::trace
