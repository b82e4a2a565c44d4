#include "report/doctor_text.hpp"

#include <fmt/format.h>

#include "util/text.hpp"

namespace tracevet::report {
namespace {

using util::Colour;

std::string row(std::string_view label, std::string_view text) {
  return fmt::format("{:<8} {}\n", util::printable(label), text);
}

std::string availability(const model::BackendFacts& backend, const util::Palette& paint) {
  if (!backend.available)
    return paint(Colour::dim, "not available: " + util::printable(backend.reason));
  std::vector<std::string> parts{
      fmt::format("{} ({})", util::count_of(backend.devices, "device"), backend.device_name)};
  if (!backend.architecture.empty()) parts.push_back("architecture " + backend.architecture);
  if (backend.warp_size > 0) parts.push_back(fmt::format("warp size {}", backend.warp_size));
  if (!backend.runtime_version.empty()) parts.push_back("runtime " + backend.runtime_version);
  parts.push_back(backend.collectives.empty() ? "no collectives"
                                              : "collectives over " + backend.collectives);
  return fmt::format("{}: {}", paint(Colour::green, "available"),
                     util::printable(util::join(parts, ", ")));
}

}  // namespace

std::string doctor_text(const model::DoctorReport& report, const util::Palette& paint) {
  using util::printable;
  const model::Facts& facts = report.facts;
  std::string text =
      row("Python", printable(fmt::format("{} ({})", facts.python_version, facts.python)));
  text += row("PyTorch", printable(facts.torch_version));
  text += row("Kineto", "built in, as pinned by PyTorch commit " + printable(facts.torch_commit));
  text += row("Triton",
              facts.triton_version.empty() ? "not installed" : printable(facts.triton_version));
  text += '\n';
  for (const model::BackendFacts& backend : facts.backends)
    text += row(backend.name, availability(backend, paint));
  text += '\n';
  for (const model::Notice& notice : report.notices) text += notice_line(notice, paint) + '\n';
  return report.notices.empty() ? text + "nothing is wrong\n" : text;
}

std::string notice_line(const model::Notice& notice, const util::Palette& paint) {
  constexpr std::array colours{Colour::red, Colour::yellow, Colour::blue};
  const Colour colour = colours.at(static_cast<std::size_t>(notice.severity));
  return fmt::format("{}: {}", paint(colour, name_of(notice.severity)),
                     util::printable(notice.message));
}

}  // namespace tracevet::report
