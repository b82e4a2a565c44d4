#include <algorithm>
#include <map>
#include <unordered_map>

#include "check/rule.hpp"
#include "util/regex.hpp"

namespace tracevet::check::rules::device_args {
namespace {

constexpr std::string_view explanation = R"(
The back end's profile lists the args that its kernels and copies must have. A grid or block is three
positive integers, and a copy's bandwidth is its bytes over its duration.

It always warns, since older tracers wrote fewer fields.
)";

constexpr std::string_view impact =
    "occupancy and bandwidth analysis is incomplete or wrong; times are unaffected";
constexpr Code wrong_bandwidth{
    "wrong-bandwidth", warning, "a bandwidth is not bytes over duration",
    "{share:device event} had a bandwidth other than bytes over duration", impact};
constexpr Code bad_extent{
    "bad-extent", warning, "a grid or block is not three positive integers",
    "{share:device event} had a grid or block that is not three positive integers", impact};
constexpr Code bad_size{"bad-size", warning, "a size is not a count of bytes",
                        "{share:device event} had a size that is not a count of bytes", impact};
constexpr Code missing_arg{"missing-arg", warning, "work lacks an arg that its back end writes",
                           "{share:device event} had no \"{arg}\"", impact};

using Lacking = std::map<std::string, Violations>;  ///< By arg.

/// Args that some work must have.
class Required {
 public:
  Required(const Trace& trace, const std::vector<std::string>& names)
      : trace_(trace), names_(names) {}

  /// Returns whether it has them all.
  bool check(Event work, Lacking& lacking) {
    const auto [missing, is_new] = first_missing_.try_emplace(work.key_list());
    if (is_new) {
      const std::vector<std::string_view> keys = trace_.keys_in(work.key_list());
      missing->second = std::ranges::find_if(names_, [&](const std::string& name) {
        return std::ranges::count(keys, name) == 0 && !trace_.omits(name);
      });
    }
    if (missing->second != names_.end()) lacking[*missing->second].push_back({work});
    return missing->second == names_.end();
  }

 private:
  const Trace& trace_;
  const std::vector<std::string>& names_;
  std::unordered_map<std::uint32_t, std::vector<std::string>::const_iterator> first_missing_;
};

/// A list of three positive integers.
bool is_extent(trace::ArgValue value) {
  static const util::Regex pattern(R"(^\[(\s*[1-9]\d*(\.0)?\s*,){2}\s*[1-9]\d*(\.0)?\s*\]$)");
  return value.is(trace::JsonType::array) && pattern.is_found_in(value.text());
}

void check_kernels(const Trace& trace, Lacking& lacking, Audit& audit) {
  Required of_all(trace, trace.profile().work.kernel_args);
  Required of_launched(trace, trace.profile().work.launched_kernel_args);
  const std::array extent_keys{trace.key("grid"), trace.key("block")};
  std::unordered_map<std::int64_t, bool> soundness;  // Few values occur, many times each.
  for (const Event kernel : trace.of(Kind::kernel)) {
    if (of_all.check(kernel, lacking) && kernel.parent() &&
        kernel.parent().role() == Role::kernel_launch)
      of_launched.check(kernel, lacking);
    const bool is_sound = std::ranges::all_of(extent_keys, [&](trace::ArgKey key) {
      const trace::ArgValue value = kernel.arg(key);
      if (!value.is(trace::JsonType::array)) return !value;
      const auto [known, is_new] = soundness.try_emplace(value.identity());
      if (is_new) known->second = is_extent(value);
      return known->second;
    });
    if (!is_sound) audit.flag(bad_extent, kernel);
  }
}

/// Bandwidth is in bytes per nanosecond, and was computed before the duration was rounded.
bool is_bandwidth_of(double bandwidth, double bytes, Event copy, Nanoseconds resolution) {
  constexpr double relative_error = 0.02;
  constexpr double printing_error = 0.01;
  const double least = bytes / static_cast<double>(copy.duration() + resolution);
  const double most = bytes / static_cast<double>(copy.duration() - resolution);
  return bandwidth >= (least * (1 - relative_error)) - printing_error &&
         bandwidth <= (most * (1 + relative_error)) + printing_error;
}

void check_copies(const Trace& trace, Lacking& lacking, Audit& audit) {
  Required of_copies(trace, trace.profile().work.copy_args);
  const trace::ArgKey bytes_key = trace.key("bytes");
  const trace::ArgKey bandwidth_key = trace.key("memory bandwidth (GB/s)");
  for (const Kind kind : {Kind::copy, Kind::memset}) {
    for (const Event copy : trace.of(kind)) {
      if (kind == Kind::copy) of_copies.check(copy, lacking);
      const trace::ArgValue size = copy.arg(bytes_key);
      const auto bytes = size.number();
      const auto bandwidth = copy.arg(bandwidth_key).number();
      if (size && bytes.value_or(-1) < 0) {
        audit.flag(bad_size, copy);
      } else if (bytes && bandwidth && copy.duration() > trace.resolution() &&
                 !is_bandwidth_of(*bandwidth, *bytes, copy, trace.resolution())) {
        audit.flag(wrong_bandwidth, copy);
      }
    }
  }
}

void check(const Trace& trace, Audit& audit) {
  Lacking lacking;
  check_kernels(trace, lacking, audit);
  check_copies(trace, lacking, audit);
  audit.add_checked(trace.work().size());
  for (const auto& [arg, work] : lacking) audit.report(missing_arg, work, {{"arg", arg}});
}

}  // namespace

Rule rule() {
  return {.id = "device-args",
          .summary = "Kernels and copies have their back end's fields, with consistent values.",
          .explanation = explanation,
          .codes = {wrong_bandwidth, bad_extent, bad_size, missing_arg},
          .args = {"grid", "block", "bytes", "memory bandwidth (GB/s)"},
          .aspects = about_fields,
          .check = check};
}

}  // namespace tracevet::check::rules::device_args
