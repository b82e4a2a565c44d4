#pragma once

// Words that all formats share. They may hold any bytes from a trace: renderers escape them.

#include <span>
#include <string>
#include <vector>

#include "model/difference.hpp"
#include "model/summary.hpp"
#include "report/style.hpp"

namespace tracevet::report {

/// "1 error, 2 notes", or "ok".
std::string tally(std::span<const model::Finding> findings);
/// "12 pass, 1 fail, 2 missing"
std::string tally(const model::Summary& summary);
/// "3 differences in 120 facts compared"
std::string tally(const model::DiffReport& diff);

/// "rocm, 4,120 events, 21 of 29 rules applied"
std::string scope_of(const model::TraceReport& trace);
/// "decode.json:18211"
std::string locate(const model::Example& example, std::string_view path);
/// "soft (simulated)"
std::string backend_of(const model::Result& result);
/// "gemm on soft (simulated)"
std::string title_of(const model::Result& result);
/// "gemm on soft: work"
std::string group_of(const model::Difference& difference);
/// "gemm on soft: work: gemm kernels under aten::mm"
std::string title_of(const model::Difference& difference);
/// "A: 3, B: absent"
std::string readings_of(const model::Difference& difference);
/// What each of its results is of: "scenario" or "trace".
std::string_view noun_of(const model::Summary& summary);
/// "Kineto overlay build/libkineto.so (sha256 9f86d081884c)"
std::string describe(const model::Candidate& kineto);
/// "PyTorch 2.14.1, shard 1/2, cuda on NVIDIA H100"
std::string describe(const model::Source& source);
/// "done in 12 s: cmake --build build"
std::string describe(const model::Step& step);
/// The reason, until when, and the link.
std::string describe(const model::Excuse& excuse);

/// Names the back ends that are simulated. Empty if none is.
std::string simulation_note(const model::Summary& summary);
/// The summary's notices, after one error for each cause of missing results.
std::vector<model::Notice> notices_of(const model::Summary& summary);

/// Whether it is of a build that has yet to be tested.
bool is_only_built(const model::Summary& summary);
/// Whether its reason adds nothing to its findings.
bool is_told_by_a_finding(const model::Result& result);
/// Whether it fails, or has a warning that no known failure accounts for.
bool needs_telling(const model::Result& result);
/// Whether its results are told by cause. Those of `check` never are: each trace is its own case.
bool is_grouped(const model::Summary& summary, const Style& style);
/// Failures, then those that need telling, then the rest: the order in which to spend room.
std::vector<const model::Result*> worst_first(std::span<const model::Result> results);

}  // namespace tracevet::report
