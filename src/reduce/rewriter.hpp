#pragma once

#include <map>
#include <set>
#include <string>

#include "reduce/anonymiser.hpp"

namespace tracevet::reduce {

/// One piece of text that is not known to be public, wherever it occurs.
struct Secret {
  enum class Form : std::uint8_t {
    text,   ///< A key, or the content of a string.
    value,  ///< The content of a string under a key whose values are all private.
    json,   ///< Any other such value, as is a list of shapes.
    word,   ///< In broken JSON.
    bytes,  ///< A field of a packet, already emptied of its content.
  };

  Form form = Form::text;
  std::string original;
  std::string stand_in;
  std::string place;  ///< Where it was first met: "name", "a key".
  std::string shown;  ///< What is written for it, which at first is the stand-in.
};

/// Writes a draft anew with each secret as it is `shown`. It collects them as it meets them.
class Rewriter {
 public:
  Rewriter(const PublicNames& known, Names names) : known_(known), names_(names) {}

  Draft rewrite(const Draft& draft);

  std::map<std::pair<Secret::Form, std::string>, Secret> secrets;
  /// The keys that are private, or whose values are, and whether to write each. At first all are.
  std::map<std::string, bool> optional_keys;

 private:
  std::vector<Member> rewrite_members(std::vector<Member> members);
  std::string rewrite_key(const std::string& key);
  std::string rewrite_value(const std::string& key, const std::string& json);
  std::string rewrite_text(const std::string& key, const std::string& text);
  std::string hide_value(const std::string& key, const std::string& json);
  std::string rewrite_broken(std::string_view text);
  std::string rewrite_word(const std::string& word);
  /// It is in packets.cpp. A whole file has the empty path.
  std::string rewrite_message(std::string_view bytes, const std::string& path);
  /// A field that says nothing private, and is left out unless the failure needs it.
  std::string if_needed(const std::string& field);

  std::string alias_for(const std::string& key);
  /// `stand_in` is called if the secret is new.
  std::string show(Secret::Form form, const std::string& original, const std::string& key,
                   const auto& stand_in);

  const PublicNames& known_;
  Names names_;
  std::map<std::string, int> aliases_;  ///< How many there are, by noun.
  const DraftEvent* event_ = nullptr;   ///< The one in hand, or null in the header.
};

}  // namespace tracevet::reduce
