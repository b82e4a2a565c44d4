#include "suite/known/conditions.hpp"

#include <algorithm>
#include <compare>

#include "util/error.hpp"
#include "util/glob.hpp"
#include "util/text.hpp"

namespace tracevet::suite {
namespace {

using Version = std::vector<std::int64_t>;

bool is_version(std::string_view fact) {
  return fact == "torch" || fact == "python" || fact == "runtime" || fact == "triton";
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos;
       text.remove_prefix(std::min(end + 1, text.size()))) {
    end = text.find(separator);
    parts.push_back(util::trim(text.substr(0, end)));
  }
  return parts;
}

/// Empty unless it is numbers and dots.
Version parse_version(std::string_view text) {
  Version version;
  for (const std::string_view part : split(text, '.')) {
    const std::int64_t number = util::parse_integer(part).value_or(-1);
    if (number < 0) return {};
    version.push_back(number);
  }
  return version;
}

struct Comparison {
  std::string_view sign;
  bool (*holds)(std::partial_ordering);
};

constexpr std::array comparisons{Comparison{">=", std::is_gteq}, Comparison{"<=", std::is_lteq},
                                 Comparison{"==", std::is_eq},   Comparison{"!=", std::is_neq},
                                 Comparison{">", std::is_gt},    Comparison{"<", std::is_lt},
                                 Comparison{"", std::is_eq}};

/// Compares as many parts as the bound has, so "2.14" stands for every 2.14.x.
bool is_within(Version actual, std::string_view bound) {
  const Comparison& comparison = *std::ranges::find_if(
      comparisons, [&](const auto& each) { return bound.starts_with(each.sign); });
  std::string_view number = bound.substr(comparison.sign.size());
  if (number.ends_with(".*")) number.remove_suffix(2);
  const Version limit = parse_version(number);
  if (limit.empty())
    throw util::Error(R"({} is no version; write it as "2.14.1", "2.14" or ">=2.9, <2.14")",
                      util::quote(bound));
  if (actual.empty()) return false;
  actual.resize(limit.size());
  return comparison.holds(actual <=> limit);
}

bool is_in_range(std::string_view version, std::string_view range) {
  const Version actual = parse_version(release_of(version));
  const auto is_outside = [&](std::string_view bound) { return !is_within(actual, bound); };
  // Counting reads every bound, and so finds any that is malformed.
  return std::ranges::count_if(split(range, ','), is_outside) == 0;
}

}  // namespace

Circumstances circumstances_of(const model::Facts& facts, const std::string& backend,
                               const std::string& fault) {
  const auto found = std::ranges::find(facts.backends, backend, &model::BackendFacts::name);
  const model::BackendFacts own = found == facts.backends.end() ? model::BackendFacts() : *found;
  return {{"backend", backend},
          {"architecture", own.architecture},
          {"device", own.device_name},
          {"warp_size", own.warp_size == 0 ? "" : std::to_string(own.warp_size)},
          {"fault", fault},
          {"torch", facts.torch_version},
          {"python", facts.python_version},
          {"runtime", own.runtime_version},
          {"triton", facts.triton_version}};
}

void Condition::validate() const {
  if (choices.empty()) throw util::Error("an empty list matches nothing; name a value");
  if (!is_version(fact)) return;
  for (const std::string& range : choices) is_in_range("", range);
}

bool Condition::holds(const Circumstances& circumstances) const {
  const auto actual = circumstances.find(fact);
  if (actual == circumstances.end()) return false;
  if (!is_version(fact)) return util::any_matches(choices, actual->second);
  return std::ranges::any_of(choices,
                             [&](const auto& range) { return is_in_range(actual->second, range); });
}

std::string release_of(std::string_view version) {
  version = version.substr(0, version.find_first_not_of("0123456789."));
  if (version.ends_with('.')) version.remove_suffix(1);
  return std::string(version);
}

}  // namespace tracevet::suite
