#pragma once

#include <bitset>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace tracevet::ci {

/// Which pairs of adjacent bytes a text has, hashed. A pattern cannot match a name that lacks one
/// of its literal pairs, which settles nearly every comparison in a few instructions.
using Pairs = std::bitset<256>;

/// A path, branch or tag of any bytes, made ready to be tried against many patterns.
struct Name {
  explicit Name(std::string_view name);

  std::string_view text;
  Pairs pairs;
};

/// One of GitHub's filter patterns. It matches a whole name, in linear time.
class Pattern {
 public:
  /// Throws Error if GitHub would not take it.
  explicit Pattern(std::string text);

  /// As written, with its `!`.
  const std::string& text() const { return text_; }
  bool excludes() const { return text_.starts_with('!'); }
  /// Takes no notice of the `!`.
  bool matches(const Name& name) const;

 private:
  std::string text_;
  Pairs required_;
  std::shared_ptr<const re2::RE2> expression_;
};

/// Patterns of which the last that matches decides.
using Filter = std::vector<Pattern>;

/// The pattern that lets the name through, or null.
const Pattern* admitting(const Filter& filter, const Name& name);

}  // namespace tracevet::ci
