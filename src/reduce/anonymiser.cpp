#include "reduce/anonymiser.hpp"

#include "reduce/minimise.hpp"
#include "reduce/rewriter.hpp"
#include "util/text.hpp"

namespace tracevet::reduce {
namespace {

std::vector<std::string> characters_of(std::string_view text) {
  std::vector<std::string> characters;
  for (const char byte : text) {
    if (characters.empty() || (byte & 0xC0) != 0x80) characters.emplace_back();
    characters.back() += byte;
  }
  return characters;
}

/// Searches for the least that must be shown. No private text is kept only to avoid a warning.
class Anonymiser {
 public:
  Anonymiser(const Draft& draft, Names names, const PublicNames& known, Oracle& oracle)
      : draft_(draft), oracle_(oracle), rewriter_(known, names) {
    rewriter_.rewrite(draft);
  }

  std::vector<Secret*> find_needed_secrets() {
    std::vector<Secret*> all;
    for (auto& [key, secret] : rewriter_.secrets) all.push_back(&secret);
    const auto reveal = [&](const std::vector<Secret*>& some) {
      for (Secret* secret : all) secret->shown = secret->stand_in;
      for (Secret* secret : some) secret->shown = secret->original;
    };
    const std::vector<Secret*> needed = minimise(all, [&](const auto& some) {
      reveal(some);
      return suffices(Oracle::Care::errors);
    });
    reveal(needed);
    return needed;
  }

  void shorten(Secret& secret) {
    if (secret.form == Secret::Form::json) return;
    const auto show = [&](const std::vector<std::string>& some) {
      secret.shown = util::join(some, "");
    };
    show(minimise(characters_of(secret.original), [&](const auto& some) {
      show(some);
      return !some.empty() && suffices(Oracle::Care::errors);
    }));
  }

  void leave_out_keys() {
    std::vector<bool*> all;
    for (auto& [key, is_written] : rewriter_.optional_keys) all.push_back(&is_written);
    const auto write = [&](const std::vector<bool*>& some) {
      for (bool* is_written : all) *is_written = false;
      for (bool* is_written : some) *is_written = true;
    };
    write(minimise(all, [&](const auto& some) {
      write(some);
      return suffices(Oracle::Care::warnings);
    }));
  }

  Draft result() { return rewriter_.rewrite(draft_); }

 private:
  bool suffices(Oracle::Care care) { return oracle_.accepts(result(), care); }

  const Draft& draft_;
  Oracle& oracle_;
  Rewriter rewriter_;
};

}  // namespace

std::vector<model::PrivateText> anonymise(Draft& draft, Names names, const PublicNames& known,
                                          Oracle& oracle) {
  Anonymiser anonymiser(draft, names, known, oracle);
  std::vector<model::PrivateText> kept;
  for (Secret* secret : anonymiser.find_needed_secrets()) {
    if (secret->form == Secret::Form::bytes) continue;
    anonymiser.shorten(*secret);
    kept.push_back({secret->place, secret->shown});
  }
  anonymiser.leave_out_keys();
  draft = anonymiser.result();
  return kept;
}

}  // namespace tracevet::reduce
