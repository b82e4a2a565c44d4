#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "model/integration.hpp"
#include "util/process.hpp"

namespace tracevet::integrate {

/// Runs, logs and times the steps of a route, and lists them.
class Steps {
 public:
  struct Observer {
    std::function<void(const model::Step&)> on_start = [](const auto&) {};
    std::function<void(const model::Step&)> on_end = [](const auto&) {};
    /// Takes the last line that a running command printed.
    std::function<void(const std::string&)> on_activity = [](const auto&) {};
  };

  Steps(const util::Supervisor& supervisor, std::filesystem::path logs, Observer observer)
      : supervisor_(supervisor), logs_(std::move(logs)), observer_(std::move(observer)) {}

  void remove_old_logs() const;
  /// Runs a line of bash in a folder. Throws Error, with the end of its log, if it fails.
  void run(const std::string& name, const std::string& line, const std::filesystem::path& folder);
  /// For secrets that became known only through the last command.
  void mask_last_log() const;
  /// Times what tracevet does itself.
  void perform(const std::string& name, const std::string& description,
               const std::function<void()>& work);
  void reuse(const std::string& name, const std::string& description);

  const std::vector<model::Step>& list() const { return list_; }

 private:
  void time(model::Step step, const std::function<void()>& work);

  const util::Supervisor& supervisor_;
  std::filesystem::path logs_;
  Observer observer_;
  std::vector<model::Step> list_;
};

}  // namespace tracevet::integrate
