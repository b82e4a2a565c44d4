#include "cli/machine_options.hpp"

#include <filesystem>

namespace tracevet::cli {

std::string default_python() {
  std::error_code unknown;
  const auto folder = std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path();
  for (const char* name : {"python", "python3"}) {
    if (!unknown && std::filesystem::exists(folder / name)) return folder / name;
  }
  return "python3";
}

void MachineOptions::declare(Arguments& arguments) {
  arguments.texts("--backend", "NAME", backends, "All that are there by default");
  arguments.text("--python", "PATH", python,
                 "The Python whose PyTorch is tested; tracevet's own by default");
  arguments.text("--expect-arch", "NAME", architecture,
                 "Stop unless the device is such, as gfx950 or sm_86");
  arguments.count("--expect-warp-size", "N", warp_size, "Stop unless the device has it");
}

suite::Settings MachineOptions::settings(const Context& context) const {
  suite::Settings result = suite::Settings::parse(context.config, context.config_file);
  if (!architecture.empty()) result.hardware.architecture = architecture;
  if (warp_size > 0) result.hardware.warp_size = warp_size;
  return result;
}

}  // namespace tracevet::cli
