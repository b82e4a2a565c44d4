#include "backend/kernel_classifier.hpp"

#include <algorithm>
#include <tuple>

#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::backend {
namespace {

constexpr std::int64_t default_priority = 100;

KernelClass parse_class(const config::Table& table, std::string_view key, std::string_view name) {
  return table.located(
      key, [&] { return util::parse_enum<KernelClass>(class_names, "kernel class", name); });
}

KernelClass class_of(const config::Table& table) {
  return parse_class(table, "class", table.string("class").value_or(""));
}

util::Regex expression_of(const config::Table& table, util::Regex::Compile compile) {
  const std::vector<std::string> patterns = table.strings("patterns");
  if (patterns.empty()) table.fail("patterns", "'patterns' needs at least one expression");
  const std::string any = fmt::format("(?i:{})", util::join(patterns, ")|(?i:"));
  return table.located("patterns", [&] { return util::Regex(any, compile); });
}

}  // namespace

void KernelClassifier::learn(const config::Table& profile, util::Regex::Compile compile) {
  for (const config::Table& table : profile.tables("kernel_names")) {
    table.allow_only({"class", "priority", "patterns"});
    names_.push_back({.kernel_class = class_of(table),
                      .priority = table.integer("priority").value_or(default_priority),
                      .expression = expression_of(table, compile)});
  }
  std::ranges::sort(names_, [](const NamePattern& a, const NamePattern& b) {
    return std::tie(b.priority, a.kernel_class) < std::tie(a.priority, b.kernel_class);
  });

  for (const config::Table& table : profile.tables("kernel_operators")) {
    table.allow_only({"class", "overrides", "patterns"});
    OperatorPattern pattern{.kernel_class = class_of(table),
                            .expression = expression_of(table, compile)};
    for (const std::string& name : table.strings("overrides")) {
      pattern.overrides.push_back(parse_class(table, "overrides", name));
    }
    operators_.push_back(std::move(pattern));
  }
}

std::optional<KernelClass> KernelClassifier::by_name(std::string_view name) const {
  for (const NamePattern& pattern : names_) {
    if (pattern.expression.is_found_in(name)) return pattern.kernel_class;
  }
  return std::nullopt;
}

KernelClass KernelClassifier::classify(std::string_view name, std::string_view op) const {
  const std::optional<KernelClass> named = by_name(name);
  for (const OperatorPattern& pattern : operators_) {
    const bool may_decide = !named || std::ranges::count(pattern.overrides, *named) > 0;
    if (may_decide && !op.empty() && pattern.expression.is_found_in(op))
      return pattern.kernel_class;
  }
  return named.value_or(KernelClass::other);
}

}  // namespace tracevet::backend
