#include "reduce/rewriter.hpp"

#include <utility>

#include "util/text.hpp"

namespace tracevet::reduce {
namespace {

using Form = Secret::Form;

bool spells_number(std::string_view text) {
  static const RE2 number(R"(-?\d+(\.\d+){0,2}|0x[0-9a-fA-F]{1,16})");
  return RE2::FullMatch(text, number);
}

/// What makes a name garbled says nothing private, and its stand-in must be garbled too.
std::string garbling_of(std::string_view text) {
  static const RE2 garbled(R"(([\x00-\x07\x0b\x0e-\x1f\x7f\x{fffd}]))");
  std::string first;
  RE2::PartialMatch(text, garbled, &first);
  return first;
}

/// A short word that is valid JSON just where this one is.
std::string stand_in_word(const std::string& word) {
  static const RE2 number(R"((0|[1-9]\d*)([eE]\d+)?)");
  static const RE2 escape(R"(\\([bfnrt]|u[0-9a-fA-F]{4}).*)", RE2::Latin1);
  static const RE2 half_a_pair(R"(\\u[dD][89a-fA-F][0-9a-fA-F]{2})");
  static const RE2 utf8(R"((?s).*)");
  if (!RE2::FullMatch(word, utf8)) return "x\xff";
  if (RE2::FullMatch(word, half_a_pair)) return R"(\ud800)";
  if (word.starts_with('\\')) return RE2::FullMatch(word, escape) ? R"(\nx)" : R"(\x)";
  if (RE2::FullMatch(word, number)) return "1";
  if (word.starts_with("0x")) return "0x1";
  return word.front() >= '0' && word.front() <= '9' ? "01" : "x";
}

/// Follows the brackets of broken JSON. A key such as "id" is public only under public keys.
class Nesting {
 public:
  bool is_public() const { return levels_.empty() || levels_.back(); }
  /// Says whether a bracket that came next would open something public.
  void expect(bool is_public) { is_next_public_ = is_public; }

  void pass(char punctuation) {
    if (punctuation == '{' || punctuation == '[') levels_.push_back(is_public() && is_next_public_);
    if ((punctuation == '}' || punctuation == ']') && !levels_.empty()) levels_.pop_back();
    if (punctuation > ' ') is_next_public_ = punctuation == '[' || punctuation == ',';
  }

 private:
  std::vector<bool> levels_;
  bool is_next_public_ = true;
};

/// How much of the text surely comes before any key of the header.
std::size_t length_of_events(const BrokenText& broken) {
  using enum BrokenText::Part;
  if (broken.part != event) return 0;
  static const RE2 end_of_list(R"(((?:\}\s*,?\s*|\n\s*)\]\s*(?:,\s*"|\})))", RE2::Latin1);
  re2::StringPiece end;
  return RE2::PartialMatch(broken.text, end_of_list, &end) ? end.data() - broken.text.data()
                                                           : broken.text.size();
}

}  // namespace

Draft Rewriter::rewrite(const Draft& draft) {
  Draft result = draft;
  event_ = nullptr;
  result.header = rewrite_members(draft.header);
  for (DraftEvent& event : result.events) {
    event_ = &event;
    event.json = rewrite_value(event.json.starts_with('{') ? "args" : "name", event.json);
  }
  event_ = nullptr;
  if (draft.broken && draft.broken->part == BrokenText::Part::packets) {
    if (names_ == Names::hidden) result.broken->text = rewrite_message(draft.broken->text, "");
  } else if (draft.broken) {
    // Where names are kept, the header's text is still hidden: it may hold secrets.
    const std::string_view text = draft.broken->text;
    const std::size_t kept = names_ == Names::kept ? length_of_events(*draft.broken) : 0;
    const Names names = std::exchange(names_, Names::hidden);
    result.broken->text = std::string(text.substr(0, kept)) + rewrite_broken(text.substr(kept));
    names_ = names;
  }
  return result;
}

std::vector<Member> Rewriter::rewrite_members(std::vector<Member> members) {
  const auto is_left_out = [&](const Member& member) {
    const KeyClass key_class = known_.class_of(member.key);
    // With names kept, all of an event stays, and what the header calls its host and its file.
    const bool is_a_name = event_ != nullptr ||
                           (key_class == KeyClass::private_values && member.value.starts_with('"'));
    const bool is_optional =
        key_class >= KeyClass::private_values && (names_ == Names::hidden || !is_a_name);
    return is_optional && !optional_keys.try_emplace(member.key, true).first->second;
  };
  std::erase_if(members, is_left_out);
  for (Member& member : members)
    member = {rewrite_key(member.key), rewrite_value(member.key, member.value)};
  return members;
}

std::string Rewriter::rewrite_key(const std::string& key) {
  if (known_.class_of(key) != KeyClass::unknown) return key;
  return show(Form::text, key, "key", [&] { return alias_for("key"); });
}

std::string Rewriter::rewrite_value(const std::string& key, const std::string& json) {
  const KeyClass key_class = known_.class_of(key);
  const bool is_literal = json == "true" || json == "false" || json == "null";
  if (names_ == Names::hidden && key_class >= KeyClass::private_values && !is_literal)
    return hide_value(key, json);
  if (json.starts_with('"')) return json_string(rewrite_text(key, text_of_string(json)));
  if (json.starts_with('{')) return object_of(rewrite_members(members_of(json)));
  if (!json.starts_with('['))
    return is_literal || key_class == KeyClass::numbers ? json : hide_value(key, json);
  std::vector<std::string> elements;
  for (const Member& element : members_of(json))
    elements.push_back(rewrite_value(key, element.value));
  return '[' + util::join(elements, ", ") + ']';
}

std::string Rewriter::rewrite_text(const std::string& key, const std::string& text) {
  const std::string noun = key == "name" && event_ != nullptr ? event_->noun : "";
  if (known_.has(text, noun) || (known_.class_of(key) == KeyClass::numbers && spells_number(text)))
    return text;
  // In merged ranks, the label is the same for all the pids of one.
  static const RE2 labelled(R"((?s)(\[.*?\] )(.+))");
  std::string label;
  if (std::string pid; key == "pid" && RE2::FullMatch(text, labelled, &label, &pid)) {
    label = rewrite_text(key, label);
    return label + rewrite_text(key, pid);
  }
  return show(Form::text, text, key,
              [&] { return known_.stand_in(text, noun, alias_for(key)) + garbling_of(text); });
}

/// Values that differed still do, and keep their type.
std::string Rewriter::hide_value(const std::string& key, const std::string& json) {
  if (json.starts_with('"')) {
    const std::string text = text_of_string(json);
    return json_string(text.empty() ? text
                                    : show(Form::value, text, key, [&] { return alias_for(key); }));
  }
  return show(Form::json, json, key, [&]() -> std::string {
    const int number = ++aliases_[""];
    if (json.starts_with('{')) return "{}";
    return json.starts_with('[') ? fmt::format("[{}]", number) : std::to_string(number);
  });
}

/// Nothing says where a string ends here. So this keeps the punctuation, treats what looks like a
/// sound key or member as usual, and replaces all other words.
std::string Rewriter::rewrite_broken(std::string_view text) {
  static const RE2 text_member(R"re("([ !#-\[\]-~]+)"(\s*:\s*)("[ !#-\[\]-~]*")(\s*[,}]))re",
                               RE2::Latin1);
  static const RE2 key_and_number(R"re("([ !#-\[\]-~]+)"(\s*:\s*)(-?\d[\w.]*)?)re", RE2::Latin1);
  static const RE2 word(
      R"((\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u[dD][89a-fA-F]\w\w|\\?[\w\x80-\xff]+))",
      RE2::Latin1);
  static const RE2 punctuation(R"((?s)(\\\\|.))", RE2::Latin1);

  std::string result;
  Nesting nesting;
  for (re2::StringPiece rest(text); !rest.empty();) {
    std::string key;
    std::string colon;
    std::string value;
    std::string other;
    if (RE2::Consume(&rest, text_member, &key, &colon, &value, &other)) {
      result += json_string(rewrite_key(key)) + colon;
      result += (nesting.is_public() ? rewrite_value(key, value) : hide_value(key, value)) + other;
      nesting.pass(other.back());
    } else if (re2::StringPiece ahead = rest;
               RE2::Consume(&ahead, key_and_number, &key, &colon, &value) &&
               known_.class_of(key) != KeyClass::unknown) {
      const bool is_public = nesting.is_public() && known_.class_of(key) == KeyClass::numbers;
      const bool stays = is_public && spells_number(value);
      nesting.expect(is_public);
      result += json_string(key) + colon + (stays ? value : "");
      rest.remove_prefix(rest.size() - ahead.size() - (stays ? 0 : value.size()));
    } else if (RE2::Consume(&rest, word, &other)) {
      result += rewrite_word(other);
      nesting.expect(false);
    } else if (RE2::Consume(&rest, punctuation, &other)) {
      result += other;
      nesting.pass(other.back());
    }
  }
  return result;
}

std::string Rewriter::rewrite_word(const std::string& word) {
  if (word.size() > 1 && known_.has(word)) return word;
  return show(Form::word, word, "broken text", [&] { return stand_in_word(word); });
}

std::string Rewriter::if_needed(const std::string& field) {
  return show(Form::bytes, field, "a packet", [] { return std::string(); });
}

std::string Rewriter::alias_for(const std::string& key) {
  std::string noun = "text";
  if (key == "name") noun = event_ == nullptr ? "name" : event_->noun;
  if (key == "key" || key == "cat" || key == "pid" || key == "tid" || key == "id") noun = key;
  return fmt::format("{}_{}", noun, ++aliases_[noun]);
}

std::string Rewriter::show(Form form, const std::string& original, const std::string& key,
                           const auto& stand_in) {
  if (names_ == Names::kept) return original;
  const auto [entry, is_new] = secrets.try_emplace({form, original});
  if (is_new) {
    const bool is_named = form >= Form::word || known_.class_of(key) != KeyClass::unknown;
    const std::string text = stand_in();
    entry->second = {form, original, text, is_named ? key : "an unknown key", text};
  }
  return entry->second.shown;
}

}  // namespace tracevet::reduce
