#pragma once

#include <functional>
#include <vector>

#include "integrate/upstream/excuses.hpp"

namespace tracevet::integrate {

/// Takes the tests of one file to their final results. They share a process until one of them
/// takes it down; then a new one runs the rest. Second tries come last, in a process of their own.
class FileRun {
 public:
  struct Means {
    Sessions& sessions;
    const Excuses& excuses;
    std::filesystem::path root;
    std::function<void(const Test&)> on_start;
    /// Takes every try of a test, or of the file itself if it fails outside any test.
    std::function<void(const Test&, std::vector<model::Result> tries)> on_end;
  };

  FileRun(const Means& means, const std::vector<Test>& tests);

  void run();

 private:
  struct Pending {
    Test test;
    std::vector<model::Result> tries;
  };

  void run_session();
  void record(const std::string& selector, model::Result result);
  void charge_the_file(const Ending& ending);

  const Means& means_;
  std::vector<Pending> waiting_;
  std::vector<Pending> to_retry_;
  Test file_;
  bool is_file_charged_ = false;
};

}  // namespace tracevet::integrate
