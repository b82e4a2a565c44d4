#pragma once

#include <bitset>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

namespace tracevet::util {

/// Finds known values in text that may have escaped them, or cut them short.
///
/// Every format leaves letters and digits alone, so only those are compared. Whatever is between
/// them, punctuation or an escape, counts as one space: `a"b` is found as `a\"b`, `a&quot;b` and
/// `a%22b`.
class Redactor {
 public:
  /// A value that is too short to tell from ordinary text is ignored.
  void add(std::string_view value);
  std::string redact(std::string_view text) const;

 private:
  struct Place {
    const std::string* value;
    std::size_t offset;
  };

  std::string redact_line(std::string_view line) const;

  std::set<std::string> values_;
  /// Where each run of four characters is.
  std::unordered_multimap<std::string_view, Place> index_;
  /// By hash, the runs that may be in the index. Most text is ruled out by this alone.
  std::bitset<1U << 16U> slots_;
};

/// The text with `***` in place of each of its parts, which are in order.
std::string blot_out(std::string_view text, std::span<const std::string_view> parts);

}  // namespace tracevet::util
