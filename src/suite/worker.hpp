#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "backend/profile.hpp"
#include "util/file.hpp"
#include "util/process.hpp"

namespace tracevet::suite {

using Json = nlohmann::json;
using Environment = std::map<std::string, std::string>;

/// One request that a Python process is answering.
class Worker {
 public:
  Worker(const util::Command& command, std::filesystem::path reply)
      : process_(command), log_(command.log), reply_(std::move(reply)) {}

  util::Process& process() { return process_; }
  /// Empty unless the process got as far as answering.
  std::optional<Json> reply() const;
  /// The last lines that it printed.
  std::string log_tail() const;

 private:
  util::Process process_;
  std::filesystem::path log_;
  std::filesystem::path reply_;
};

/// Starts workers in the Python under test. Their source is unpacked from this binary, so that
/// Python needs nothing but torch.
class Workshop {
 public:
  /// `environment` is for all of its workers.
  Workshop(std::string python, Environment environment);

  const std::string& python() const { return python_; }
  /// A path that is new, and that goes when this does.
  std::filesystem::path scratch_path();

  /// Throws Error if the Python cannot be started.
  std::unique_ptr<Worker> start(Json request, Environment environment,
                                const std::filesystem::path& log);

 private:
  std::string python_;
  Environment environment_;
  util::TemporaryFolder folder_;
  std::size_t paths_given_ = 0;
};

/// A back end as a request describes it.
Json describe_backend(const backend::Profile& profile);

}  // namespace tracevet::suite
