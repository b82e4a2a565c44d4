#include "integrate/installation.hpp"

#include "suite/probe.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

std::optional<std::string> Installation::unfit_for_overlay(const std::string& python) const {
  if (!problem.empty())
    return fmt::format("the Python {} cannot be used: {}", util::quote(python),
                       util::printable(problem));
  if (!headers.empty() && !library.empty()) return std::nullopt;
  return fmt::format("the PyTorch of {} has no {}", util::quote(python),
                     headers.empty() ? "include/kineto" : "lib/libtorch_cpu.so");
}

std::string Installation::identity() const {
  const auto written = std::filesystem::last_write_time(library).time_since_epoch().count();
  return fmt::format("{} {} {}", library.native(), std::filesystem::file_size(library), written);
}

Installation locate_pytorch(const std::string& python, const util::Supervisor& supervisor) {
  suite::WorkerLauncher launcher(python, {});
  try {
    const suite::Json reply = suite::ask(launcher, supervisor, {{"action", "locate"}});
    return {.problem = reply.value("error", ""),
            .library = reply.value("library", ""),
            .headers = reply.value("headers", "")};
  } catch (const util::Error& error) {
    return {.problem = error.what()};
  }
}

}  // namespace tracevet::integrate
