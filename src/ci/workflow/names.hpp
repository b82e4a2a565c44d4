#pragma once

// What the jobs of a generated workflow agree on. Each leg uploads the artifact results-LEG, which
// holds LEG/finished if its command came to an end, and in LEG/out/ what that wrote. Its
// 'artifacts' travel as LEG.tar, which keeps modes and links.

#include <cctype>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "ci/settings/job.hpp"

namespace tracevet::ci {

constexpr std::string_view checkout_action = "actions/checkout@v6";
constexpr std::string_view upload_action = "actions/upload-artifact@v6";
constexpr std::string_view download_action = "actions/download-artifact@v7";

constexpr std::string_view results_prefix = "results-";
constexpr std::string_view finished_file = "finished";
constexpr std::string_view out_folder = "out";
constexpr std::string_view results_file = "out/results.json";
constexpr std::string_view junit_files = "out/*.xml";

/// On a plain runner, under its temporary folder.
constexpr std::string_view results_folder = "tracevet-results";
constexpr std::string_view builds_folder = "tracevet-builds";

inline std::string expression(std::string_view inside) {
  return fmt::format("${{{{ {} }}}}", inside);
}

inline std::string in_runner_temp(std::string_view path) {
  return fmt::format("{}/{}", expression("runner.temp"), path);
}

/// GitHub stores the name of a secret in capitals, however it was typed.
inline std::string stored_name(std::string secret) {
  for (char& letter : secret) letter = static_cast<char>(std::toupper(letter));
  return secret;
}

inline std::string leg_key() { return fmt::format("{}leg", own_key_prefix); }

/// The matrix key that names the leg of `supplier` that a leg takes its artifacts from.
inline std::string supplier_key(const Job& supplier) {
  return fmt::format("{}from-{}", own_key_prefix, supplier.name);
}

/// The name of the running leg.
inline std::string own_leg(const Job& job) {
  return job.first_row().empty() ? job.name : expression("matrix." + leg_key());
}

inline std::string supplier_leg(const Job& job, const Job& supplier) {
  return job.first_row().empty() ? supplier.legs.front().name
                                 : expression("matrix." + supplier_key(supplier));
}

/// The artifact that holds a leg's tar file. A reusable workflow uploads only one.
inline std::string build_artifact(const Job& job, std::string_view leg) {
  return fmt::format("{}{}", job.call ? results_prefix : "build-", leg);
}

}  // namespace tracevet::ci
