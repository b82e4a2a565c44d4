#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/finding.hpp"

namespace tracevet::model {

/// What is unknown, or does not apply, is empty or 0.
struct BackendFacts {
  std::string name;
  bool built = false;  ///< This PyTorch has it, with or without a device.
  bool available = false;
  bool simulated = false;  ///< Its results are no evidence about hardware.
  std::string reason;      ///< Why it is not available.
  std::int64_t devices = 0;
  std::string device_name;
  std::string architecture;  ///< "x86_64", "sm_90", "gfx950"
  std::int64_t warp_size = 0;
  std::string runtime_version;  ///< Of CUDA, HIP and so on, as PyTorch was built.
  std::string collectives;      ///< The library, if PyTorch has it.
};

/// A Kineto that stood in for PyTorch's own: a library that was overlaid, or sources built in.
struct Candidate {
  std::string route;  ///< "overlay" or "source"
  std::string path;
  std::string sha256;  ///< Of the library, or of a listing of the sources and their own hashes.
  std::string commit;  ///< Of its checkout, if it has one.
  std::string host_commit;
  std::string base;        ///< The commit that lacks the change, if tracevet told the change apart.
  std::string applied_to;  ///< The commit that was built with the change, if it is not the base.
};

/// What probing the Python under test found.
struct Facts {
  std::string python;  ///< The interpreter's path.
  std::string python_version;
  std::string torch_version;
  std::string torch_commit;  ///< It pins Kineto, which has no version of its own.
  std::string triton_version;
  std::vector<BackendFacts> backends;
  std::optional<Candidate> kineto;
};

/// A remark on a whole run or machine. An error fails the command.
struct Notice {
  Severity severity = Severity::note;
  std::string message;
  bool untested = false;  ///< An error that says why there is no verdict on the profiler.
};

inline bool has_error(const std::vector<Notice>& notices) {
  return std::ranges::count(notices, Severity::error, &Notice::severity) > 0;
}

struct DoctorReport {
  Facts facts;
  std::vector<Notice> notices;
};

}  // namespace tracevet::model
