#pragma once

// What must hold of the reader and of repair for any bytes at all. The seeded tests and the fuzzer
// share it.

#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "check/checker.hpp"
#include "trace/json/event_parser.hpp"
#include "trace/json/scanner.hpp"
#include "trace/json/syntax.hpp"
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

/// Reads each event by its skeleton, where that is known, and again with simdjson alone.
class TwinParser final : public trace::ScanListener {
 public:
  bool agrees = true;

  void on_header_key(std::string_view /*key*/, std::string_view /*value*/) override {}

  void on_event(std::string_view event, model::Place /*place*/) override {
    const std::string padding(trace::EventParser::padding, ' ');
    const std::string array = fmt::format("[{}]{}", event, padding);
    const trace::ParsedEvent* wanted = strict_parser_.parse({array.data(), event.size() + 2});
    std::string run = fmt::format(" {},{}", event, padding);
    agrees = agrees && wanted != nullptr && parser_.parse({&run[1], event.size() + 1}, found_) &&
             found_.newlines == trace::count_newlines(event) && is_found(*wanted);
  }

 private:
  bool is_found(const trace::ParsedEvent& wanted) {
    const auto numbers = [](const auto& event) {
      return std::tie(event.start, event.duration, event.correlation, event.external_id);
    };
    const trace::Batch::Entry& found = found_.batch.events.at(0);
    return found.signature == encoder_.signature(wanted.record, wanted.kept) &&
           numbers(found) == numbers(wanted.record) &&
           std::ranges::equal(found_.batch.values, wanted.kept, {}, {}, &trace::Arg::value);
  }

  util::Globs wanted_args_{"*e*"};
  trace::Dictionaries dictionaries_;
  trace::EventEncoder encoder_{dictionaries_, wanted_args_};
  trace::StrictParser strict_parser_{encoder_};
  trace::EventParser parser_{dictionaries_, wanted_args_};
  trace::EventRun found_;
};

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
  TwinParser twin;
  trace::Scanner scanner(twin, limits);
  scanner.feed(copy);
  scanner.finish();
  if (!twin.agrees) return "a skeleton and simdjson read an event differently";
  std::string second_copy;
  const auto second = repaired(copy, second_copy);
  if (!second || !second->changes.empty() || second_copy != copy) {
    return "a second repair changes the first";
  }
  return {};
}

}  // namespace tracevet::invariants
