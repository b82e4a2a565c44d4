#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/finding.hpp"

namespace tracevet::trace {

/// The ways in which a file falls short of strict JSON, or of Perfetto's format.
enum class Defect : std::uint8_t {
  raw_backslash,
  raw_quote,
  missing_quote,
  control_character,
  stray_comma,
  missing_comma,
  missing_value,
  python_literal,
  bare_text,
  unreadable,
  trailing_text,
  non_finite_number,
  hex_number,
  decimal_comma,
  malformed_number,
  bad_encoding,
  cut_short,
  damaged_packet,
  undefined_id,
  lost_packets,
  unmatched_end,
};

enum class DefectFamily : std::uint8_t { syntax, number, encoding, ending, packets };

struct DefectInfo {
  DefectFamily family;
  std::string_view code;
  std::string_view problem;
  std::string_view repair;  ///< What reading, and `tracevet repair`, do about it.
};

inline constexpr auto defect_table = std::to_array<DefectInfo>({
    {DefectFamily::syntax, "raw-backslash", "unescaped backslash", "escaped"},
    {DefectFamily::syntax, "raw-quote", "unescaped quote", "escaped"},
    {DefectFamily::syntax, "missing-quote", "missing quote", "added"},
    {DefectFamily::syntax, "control-character", "raw control character", "escaped"},
    {DefectFamily::syntax, "stray-comma", "stray comma", "removed"},
    {DefectFamily::syntax, "missing-comma", "missing comma", "added"},
    {DefectFamily::syntax, "missing-value", "key without a value", "given null"},
    {DefectFamily::syntax, "python-literal", "Python's True, False or None", "spelled as in JSON"},
    {DefectFamily::syntax, "bare-text", "text without quotes", "quoted"},
    {DefectFamily::syntax, "unreadable", "unreadable text", "dropped"},
    {DefectFamily::syntax, "trailing-text", "text after the end of the trace", "dropped"},
    {DefectFamily::number, "non-finite", "bare inf or NaN", "quoted"},
    {DefectFamily::number, "hexadecimal", "hexadecimal number", "written in decimal"},
    {DefectFamily::number, "decimal-comma", "decimal comma", "made a point"},
    {DefectFamily::number, "malformed", "malformed number", "quoted"},
    {DefectFamily::encoding, "bad-encoding", "invalid UTF-8", "replaced by U+FFFD"},
    {DefectFamily::ending, "cut-short", "file cut short", "closed"},
    {DefectFamily::packets, "damaged-packet", "a packet cannot be decoded", "stopped at"},
    {DefectFamily::packets, "undefined-id", "a packet uses an id that none defines", "dropped"},
    {DefectFamily::packets, "lost-packets", "the writer has lost packets", "passed over"},
    {DefectFamily::packets, "unmatched-end", "a slice ends, but never began", "dropped"},
});

constexpr const DefectInfo& info_of(Defect defect) {
  return defect_table.at(static_cast<std::size_t>(defect));
}

/// All occurrences of one defect in a file.
struct DefectTally {
  static constexpr std::size_t most_spots = 100'000;

  std::uint64_t items = 0;            ///< The events and header keys that have it.
  std::vector<model::Example> spots;  ///< The first spot in each.
};

class DefectLog {
 public:
  void add(Defect defect, model::Place place, std::string excerpt) {
    DefectTally& tally = tallies_.at(static_cast<std::size_t>(defect));
    ++tally.items;
    if (tally.spots.size() < DefectTally::most_spots) {
      tally.spots.push_back({.text = std::move(excerpt), .place = place});
    }
  }

  const DefectTally& operator[](Defect defect) const {
    return tallies_.at(static_cast<std::size_t>(defect));
  }

  /// Those that occurred.
  std::vector<Defect> found() const {
    std::vector<Defect> defects;
    for (std::size_t index = 0; index < tallies_.size(); ++index) {
      if (tallies_.at(index).items > 0) defects.push_back(static_cast<Defect>(index));
    }
    return defects;
  }

 private:
  std::array<DefectTally, defect_table.size()> tallies_;
};

}  // namespace tracevet::trace
