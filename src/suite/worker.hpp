#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "util/process.hpp"

namespace tracevet::suite {

using Json = nlohmann::json;
using Environment = std::map<std::string, std::string>;

/// One request that a Python process is answering. Destroying it kills the process.
class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  virtual ~Worker() = default;

  /// How it ended, if it has. Does not block.
  virtual std::optional<util::Exit> poll() = 0;
  /// Empty unless the process got as far as answering.
  virtual std::optional<Json> reply() const = 0;
  /// Has Python print its stacks to the log, which takes a moment.
  virtual void ask_for_stacks() const = 0;
};

/// A worker that is a child of this process.
class LocalWorker final : public Worker {
 public:
  LocalWorker(std::unique_ptr<util::Process> process, std::filesystem::path reply)
      : process_(std::move(process)), reply_(std::move(reply)) {}

  std::optional<util::Exit> poll() override { return process_->poll(); }
  std::optional<Json> reply() const override;
  void ask_for_stacks() const override { process_->send(SIGUSR1); }

 private:
  std::unique_ptr<util::Process> process_;
  std::filesystem::path reply_;
};

/// One line. Bytes that are not UTF-8 become U+FFFD.
std::string text_of(const Json& json);

}  // namespace tracevet::suite
