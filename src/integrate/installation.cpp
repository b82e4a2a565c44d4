#include "integrate/installation.hpp"

#include "suite/probe.hpp"
#include "util/error.hpp"

namespace tracevet::integrate {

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
