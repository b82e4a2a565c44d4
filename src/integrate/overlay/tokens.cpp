#include "integrate/overlay/tokens.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace tracevet::integrate {
namespace {

constexpr std::string_view directive_end = "\n";

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }
bool is_space(char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; }
bool is_word_part(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

class Lexer {
 public:
  explicit Lexer(std::string_view source) : rest_(source) {}

  std::vector<Token> run() && {
    while (!rest_.empty()) {
      if (rest_.front() == '\n') end_directive();
      if (const std::size_t blank = blank_length()) {
        take(blank);
        continue;
      }
      in_directive_ = in_directive_ || rest_.front() == '#';
      const std::size_t line = line_;
      tokens_.push_back({std::string(take(token_length())), line});
    }
    end_directive();
    return std::move(tokens_);
  }

 private:
  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    line_ += std::ranges::count(taken, '\n');
    return taken;
  }

  void end_directive() {
    if (in_directive_) tokens_.push_back({std::string(directive_end), line_});
    in_directive_ = false;
  }

  std::size_t length_through(std::string_view end, std::size_t from) const {
    const std::size_t at = rest_.find(end, from);
    return at == std::string_view::npos ? rest_.size() : at + end.size();
  }

  /// Of the white space, continued line or comment that comes next.
  std::size_t blank_length() const {
    if (rest_.starts_with("\\\n") || rest_.starts_with("\\\r\n")) return length_through("\n", 0);
    if (rest_.starts_with("/*")) return length_through("*/", 2);
    if (!rest_.starts_with("//")) return is_space(rest_.front()) ? 1 : 0;
    std::size_t end = rest_.find('\n');
    while (end != std::string_view::npos && rest_[end - 1] == '\\') end = rest_.find('\n', end + 1);
    return std::min(end, rest_.size());
  }

  std::size_t token_length() const {
    if (rest_.front() == '"' || rest_.front() == '\'') return literal_length();
    if (is_word_part(rest_.front())) return word_length();
    // Only where a space between the two would change the meaning.
    constexpr std::array pairs{"++", "--", "&&", "::", "##"};
    const auto comes_next = [this](const char* pair) { return rest_.starts_with(pair); };
    return std::ranges::any_of(pairs, comes_next) ? 2 : 1;
  }

  std::size_t literal_length() const {
    std::size_t at = 1;
    while (at < rest_.size() && rest_[at] != rest_.front() && rest_[at] != '\n')
      at += rest_[at] == '\\' ? 2 : 1;
    return at < rest_.size() && rest_[at] == '\n' ? at : at + 1;
  }

  std::size_t word_length() const {
    const bool is_number = is_digit(rest_.front());
    std::size_t at = 1;
    while (at < rest_.size() && (is_word_part(rest_[at]) || (is_number && rest_[at] == '\''))) ++at;

    const std::string_view after = rest_.substr(at);
    if (rest_[at - 1] == 'R' && after.starts_with('"')) {
      const std::string delimiter(after.substr(1, after.find('(') - 1));
      return length_through(')' + delimiter + '"', at);
    }
    // `#define f(x)` takes an argument, and `#define f (x)` does not.
    const bool names_macro = in_directive_ && !tokens_.empty() && tokens_.back().text == "define";
    return names_macro && after.starts_with('(') ? at + 1 : at;
  }

  std::string_view rest_;
  std::size_t line_ = 1;
  bool in_directive_ = false;
  std::vector<Token> tokens_;
};

/// The guard is `#if` on TORCH_STABLE_ONLY, the header, then `#else`, `#error "..."`, `#endif`.
void remove_guard(std::vector<Token>& tokens) {
  constexpr std::array<std::string_view, 10> closing{
      "#", "else", directive_end, "#", "error", "", directive_end, "#", "endif", directive_end};
  const auto opening_end = std::ranges::find(tokens, directive_end, &Token::text);
  if (tokens.end() - opening_end <= std::ssize(closing)) return;
  const auto closing_start = tokens.end() - std::ssize(closing);

  const bool opens =
      tokens[1].text == "if" &&
      std::ranges::count(tokens.begin(), opening_end, "TORCH_STABLE_ONLY", &Token::text) > 0;
  const bool closes = std::equal(
      closing.begin(), closing.end(), closing_start,
      [](std::string_view text, const Token& token) { return text.empty() || text == token.text; });
  if (opens && closes) tokens = std::vector(opening_end + 1, closing_start);
}

}  // namespace

std::vector<Token> header_tokens(std::string_view source) {
  std::vector<Token> tokens = Lexer(source).run();
  remove_guard(tokens);
  return tokens;
}

std::optional<Parting> first_difference(const std::vector<Token>& left,
                                        const std::vector<Token>& right) {
  const auto [in_left, in_right] =
      std::ranges::mismatch(left, right, {}, &Token::text, &Token::text);
  if (in_left == left.end() && in_right == right.end()) return std::nullopt;
  return Parting{.left_line = in_left == left.end() ? 0 : in_left->line,
                 .right_line = in_right == right.end() ? 0 : in_right->line};
}

}  // namespace tracevet::integrate
