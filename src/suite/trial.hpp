#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "suite/attempt.hpp"
#include "suite/known/ruling.hpp"
#include "suite/out_folder.hpp"
#include "suite/verdict.hpp"

namespace tracevet::suite {

/// Takes one case from an empty folder to its final result, in as many attempts as that needs.
class Trial {
 public:
  struct Means {
    Workshop& workshop;
    Peers* peers;
    const check::Checker& checker;
    bool retries;
  };

  /// Runs nothing if it is given a reason to skip.
  Trial(const Means& means, Case what, Ruling ruling, std::string_view why_skip);

  util::Clock::time_point next_poll() const;
  /// The result, once it is settled. Waits for no worker.
  std::optional<model::Result> poll(std::vector<model::Notice>& notices);

 private:
  void begin_attempt();
  void judge(const Record& record);
  void forgo(model::Status status, std::string reason);

  Means means_;
  Case case_;
  Ruling ruling_;
  OutFolder::Claim claim_ = OutFolder::claim(case_.folder);
  std::vector<model::Result> tries_;
  std::unique_ptr<Attempt> attempt_;
};

}  // namespace tracevet::suite
