#include "report/reduction_text.hpp"

#include <fmt/format.h>

#include "report/finding_text.hpp"
#include "util/text.hpp"

namespace tracevet::report {
namespace {

std::string privacy_of(const model::ReductionReport& report) {
  if (!report.anonymous) return "all names were kept, so read the file before you share it";
  if (report.private_texts.empty()) return "all private text was replaced or left out";
  std::vector<std::string> texts;
  for (const auto& [place, text] : report.private_texts)
    texts.push_back(fmt::format("'{}' (in {})", util::shorten(text, 200), place));
  return "the failure needs this private text, which was kept: " + util::join(texts, ", ");
}

}  // namespace

std::string reduction_text(const model::ReductionReport& report, const util::Palette& paint) {
  std::string text = finding_text(report.finding, paint) + '\n';
  const auto row = [&](std::string_view title, const std::string& content) {
    text += fmt::format("{} {}\n", paint(util::Colour::bold, fmt::format("{:<10}", title)),
                        util::printable(content));
  };
  row("Trace:", fmt::format("{}, {} in {}, back end {}", report.output,
                            util::count_of(report.events, "event"),
                            util::count_of(report.bytes, "byte"), report.backend));
  row("Original:", fmt::format("{}; {}", util::count_of(report.original_events, "event"),
                               report.original_message.empty()
                                   ? util::with_commas(report.original_count) + " at fault"
                                   : report.original_message));
  row("Failure:", report.finding.qualified_code());
  std::vector<std::string> versions;
  for (const auto& [name, version] : report.versions)
    versions.push_back(fmt::format("{} {}", name, version));
  row("Versions:", util::join(versions, ", "));
  row("PyTorch:", "a trace does not say; add what `python -m torch.utils.collect_env` prints");
  row("Privacy:", privacy_of(report));
  for (const std::string& note : report.notes) row("Note:", note);
  row("Reproduce:", report.repeat);
  return text;
}

}  // namespace tracevet::report
