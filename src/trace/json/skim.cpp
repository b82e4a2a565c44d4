#include "trace/json/skim.hpp"

#include <bit>
#include <cstring>

#include "trace/json/spelling.hpp"
#include "util/utf8.hpp"

namespace tracevet::trace {
namespace {

constexpr int deepest_skimmed = 16;

const char* skim(const char* first, int depth);

const char* skim_space(const char* next) {
  while (is_space(*next)) ++next;
  return next;
}

/// The first quote, backslash, control character or byte that is not ASCII.
const char* first_special(const char* next) {
  using Bytes = signed char __attribute__((vector_size(16)));
  for (;; next += sizeof(Bytes)) {
    Bytes bytes;
    std::memcpy(&bytes, next, sizeof bytes);
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(
        (bytes == '"') | (bytes == '\\') | (bytes < ' '));
    if (low != 0) return next + (std::countr_zero(low) / 8);
    if (high != 0) return next + 8 + (std::countr_zero(high) / 8);
  }
}

const char* skim_string(const char* quote) {
  constexpr std::size_t longest_escape = 12;
  for (const char* next = first_special(quote + 1);; next = first_special(next)) {
    if (*next == '"') return next + 1;
    if (*next == '\\') {
      const Escape escape = read_escape({next, longest_escape});
      if (escape.size == 0 || escape.is_lone_surrogate) return nullptr;
      next += escape.size;
      continue;
    }
    const auto character = util::decode_utf8({next, 4});
    if (!character || character->size == 1) return nullptr;
    next += character->size;
  }
}

/// Returns where the key's value starts.
const char* skim_key(const char* first) {
  const char* next = *first == '"' ? skim_string(first) : nullptr;
  if (next == nullptr) return nullptr;
  next = skim_space(next);
  return *next == ':' ? skim_space(next + 1) : nullptr;
}

const char* skim_container(const char* bracket, int depth) {
  if (depth == deepest_skimmed) return nullptr;
  const char closer = *bracket == '{' ? '}' : ']';
  const char* next = skim_space(bracket + 1);
  if (*next == closer) return next + 1;
  while (true) {
    if (closer == '}') next = skim_key(next);
    if (next != nullptr) next = skim(next, depth + 1);
    if (next == nullptr) return nullptr;
    next = skim_space(next);
    if (*next != ',') return *next == closer ? next + 1 : nullptr;
    next = skim_space(next + 1);
  }
}

const char* skim_scalar(const char* first) {
  if (const std::size_t size = PlainNumber::read(first).size; size > 0) return first + size;
  const char* next = first;
  while (*next != ',' && *next != ']' && *next != '}' && *next > ' ') ++next;
  const std::string_view token(first, next);
  return number_form(token) != NumberForm::invalid || is_literal(token) ? next : nullptr;
}

const char* skim(const char* first, int depth) {
  if (*first == '"') return skim_string(first);
  return *first == '[' || *first == '{' ? skim_container(first, depth) : skim_scalar(first);
}

}  // namespace

const char* skim_value(const char* first) { return skim(first, 0); }

std::optional<JsonValue> skimmed_value(std::string_view token) {
  if (token.front() == '[') return JsonValue{JsonType::array, token};
  if (token.front() == '{') return JsonValue{JsonType::object, token};
  if (token.front() != '"') return scalar_value(token);
  if (token.find('\\') != std::string_view::npos) return std::nullopt;
  return JsonValue{JsonType::string, token.substr(1, token.size() - 2)};
}

}  // namespace tracevet::trace
