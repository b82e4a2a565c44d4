#pragma once

// What must hold of the reader and of repair for any bytes at all. The seeded tests and the fuzzer
// share it.

#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "check/checker.hpp"
#include "trace/repair.hpp"

namespace tracevet::invariants {

/// Gives at most `step` bytes at a time.
class Trickle final : public trace::Source {
 public:
  Trickle(std::string_view bytes, std::size_t step) : bytes_(bytes), step_(step) {}

  std::size_t read(std::span<char> into) override {
    const std::size_t count = bytes_.copy(into.data(), std::min(into.size(), step_));
    bytes_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view bytes_;
  std::size_t step_;
};

/// Small enough that a packed input cannot take long.
constexpr trace::Limits limits{.event_megabytes = 1, .events = 100'000};
constexpr std::size_t whole = 64 << 10;

inline std::optional<model::TraceReport> checked(std::string_view bytes, std::size_t piece_size,
                                                 unsigned threads) {
  static const backend::Registry registry{config::Table()};
  static const check::Checker checker(registry, {.limits = limits});
  try {
    return checker
        .check(std::make_unique<Trickle>(bytes, piece_size), "trace", {},
               {.threads = threads, .piece_size = piece_size})
        .report;
  } catch (const util::Error&) {
    return std::nullopt;
  }
}

inline std::optional<model::RepairReport> repaired(std::string_view bytes, std::string& copy) {
  try {
    return trace::repair(std::make_unique<Trickle>(bytes, whole), limits,
                         [&](std::string_view text) { copy += text; });
  } catch (const util::Error&) {
    return std::nullopt;
  }
}

/// By a parser that the reader does not use.
inline bool is_strict_json(const std::string& text) {
  try {
    return !nlohmann::json::parse(text).is_discarded();
  } catch (const nlohmann::json::out_of_range&) {
    return true;  // A number too large for a double, which JSON allows.
  } catch (const nlohmann::json::parse_error&) {
    return false;
  }
}

/// Names the first that does not hold, or is empty.
inline std::string_view first_broken(std::string_view bytes, std::size_t piece_size,
                                     unsigned threads) {
  const auto at_once = checked(bytes, whole, 1);
  const auto in_pieces = checked(bytes, piece_size, threads);
  if (at_once.has_value() != in_pieces.has_value()) return "pieces decide whether it is a trace";
  if (!at_once || !in_pieces) return {};
  if (at_once->events != in_pieces->events || at_once->backend != in_pieces->backend ||
      at_once->findings != in_pieces->findings) {
    return "pieces or threads change the findings";
  }

  std::string copy;
  const auto first = repaired(bytes, copy);
  if (!first) return {};
  if (!is_strict_json(copy)) return "a repaired trace is not strict JSON";
  if (first->events != at_once->events) return "repair and check count other events";
  std::string second_copy;
  const auto second = repaired(copy, second_copy);
  if (!second || !second->changes.empty() || second_copy != copy) {
    return "a second repair changes the first";
  }
  return {};
}

}  // namespace tracevet::invariants
