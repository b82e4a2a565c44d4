#include "trace/json/matcher.hpp"

namespace tracevet::trace {

const char* Matcher::take_any(const Bone& bone, const char* first, std::int64_t& number) {
  const char* after = skim_value(first);
  if (after == nullptr) return nullptr;
  const auto value = skimmed_value({first, after});
  const auto parsed = value ? number_for(bone, *value) : std::nullopt;
  if (!parsed) return nullptr;
  number = *parsed;
  if (*first == '[' || *first == '{') newlines += count_newlines({first, after});
  return after;
}

/// Empty if the value would give the event another signature.
std::optional<std::int64_t> Matcher::number_for(const Bone& bone, const JsonValue& value) {
  if (bone.use == GapUse::kept) {
    const Arg arg = arg_in(value, 0, encoder_);
    return arg.type == bone.type ? std::optional(arg.value) : std::nullopt;
  }
  if (bone.use == GapUse::start || bone.use == GapUse::duration) {
    const bool is_quoted = value.type == JsonType::string;
    return is_quoted == (bone.type == JsonType::string) ? time_in(value) : std::nullopt;
  }
  if (value.type != bone.type) return std::nullopt;
  return bone.use == GapUse::flow_id ? flow_id_in(value) : id_in(value).value_or(0);
}

}  // namespace tracevet::trace
