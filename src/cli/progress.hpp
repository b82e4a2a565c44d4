#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "util/terminal.hpp"

namespace tracevet::cli {

/// Shows a status line a few times a second, once a job has turned out to be long.
class Progress {
 public:
  void operator()(const std::function<std::string()>& status) {
    if (Clock::now() < next_) return;
    util::show_status(status());
    next_ = Clock::now() + interval;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{200};

  Clock::time_point next_ = Clock::now() + interval;
};

}  // namespace tracevet::cli
