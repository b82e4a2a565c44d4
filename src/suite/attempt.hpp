#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "suite/probe.hpp"
#include "suite/record.hpp"
#include "suite/worker.hpp"

namespace tracevet::suite {

/// One scenario on one back end.
struct Case {
  const backend::Profile* profile = nullptr;
  std::string scenario;
  ScenarioNeeds needs;
  Environment environment;
  std::filesystem::path folder;
};

/// The running ranks of a case. Destroying it kills them.
class Attempt {
 public:
  Attempt(Workshop& workshop, Case what);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt();

  const Case& what() const { return case_; }
  /// When to poll again, if no child ends sooner.
  util::Clock::time_point deadline() const { return deadline_; }
  /// The record, once every rank has finished, one has failed, or time is up. Does not block.
  std::optional<Record> poll();

 private:
  Record record(model::Status ending) const;
  Record failure_of(std::size_t rank, util::Exit exit) const;
  Record success() const;
  std::optional<Record> time_out();
  std::string name_of(std::size_t rank) const;

  Case case_;
  std::filesystem::path scratch_;
  std::vector<std::unique_ptr<Worker>> ranks_;
  util::Clock::time_point started_ = util::Clock::now();
  util::Clock::time_point deadline_;
  std::optional<std::size_t> stuck_rank_;  ///< Set once time is up.
};

}  // namespace tracevet::suite
