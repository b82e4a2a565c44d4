#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include <re2/re2.h>

#include "config/table.hpp"
#include "util/glob.hpp"

namespace tracevet::reduce {

/// What is public under a key of an event, of its args or of the header.
enum class KeyClass : std::uint8_t { numbers, texts, private_values, unknown };

/// What is public in a field of Perfetto's format.
enum class FieldClass : std::uint8_t { message, text, number, unknown };

/// The text that is known to be public: public.toml and operators.toml.
class PublicNames {
 public:
  PublicNames();

  /// `noun` is that of the event, if the text is one's name.
  bool has(std::string_view text, std::string_view noun = {}) const;
  KeyClass class_of(std::string_view key) const;
  /// `path` has the numbers of the field and of those around it: "/1/11/23".
  FieldClass class_of_field(std::string_view path) const;
  /// Whether this header key says what recorded the trace.
  bool is_setting(std::string_view key) const { return setting_.contains(key); }

  /// `alias`, with any public part of `text` that tells what kind of thing it named.
  std::string stand_in(std::string_view text, std::string_view noun,
                       const std::string& alias) const;

 private:
  using Texts = std::set<std::string, std::less<>>;

  struct StandIn {
    explicit StandIn(const config::Table& table);

    RE2 pattern;
    std::string text;
  };

  struct Worded {
    explicit Worded(const config::Table& table);

    util::Globs nouns;
    RE2 patterns;
  };

  explicit PublicNames(const config::Table& table);

  Texts texts_;
  Texts words_;
  Texts run_together_;  ///< Operators' names without their underscores, as in `AddmmBackward0`.
  Texts setting_;
  std::map<std::string, KeyClass, std::less<>> keys_;
  std::map<std::string, FieldClass, std::less<>> fields_;
  RE2 patterns_;
  std::deque<Worded> worded_;
  std::deque<StandIn> stand_ins_;
};

}  // namespace tracevet::reduce
