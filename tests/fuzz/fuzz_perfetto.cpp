// Feeds packets to the Perfetto reader and all rules. Run it with `./dev fuzz`.

#include <cstdint>
#include <cstdlib>

#include "check/checker.hpp"
#include "trace/args.hpp"
#include "trace/perfetto/packets.hpp"

namespace {

using namespace tracevet;

constexpr int rejected = -1;

/// Whatever stops the reader is a finding, which says where.
bool tells_of_early_end(const trace::Trace& trace, const model::TraceReport& report) {
  return !trace.contents().outline.ends_among_events ||
         std::ranges::any_of(report.findings, [](const model::Finding& finding) {
           return finding.rule == "file-complete" && finding.severity == model::Severity::error &&
                  !finding.examples.empty() && finding.examples.front().place;
         });
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  static const backend::Registry registry{config::Table()};
  static const check::Checker checker(registry,
                                      {.limits = {.event_megabytes = 1, .events = 100'000}});
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (!trace::perfetto::starts_with_packets(bytes)) return rejected;

  const auto trace = checker.read(trace::open_bytes(bytes), {}, trace::with_every_arg(1));
  const model::TraceReport report = checker.check(*trace, "trace", {}, 1).report;
  if (trace->format() == trace::Format::perfetto && !tells_of_early_end(*trace, report))
    std::abort();
  return 0;
} catch (const util::Error&) {
  return 0;
}
