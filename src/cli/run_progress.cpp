#include "cli/run_progress.hpp"

#include <fmt/format.h>

#include "report/run_text.hpp"
#include "util/process.hpp"
#include "util/terminal.hpp"
#include "util/text.hpp"

namespace tracevet::cli {
namespace {

/// The lines that stay on standard error: the first failure, and in a log, which has no status
/// line, one for each eighth of a long run or each half minute.
class ProgressLines {
 public:
  explicit ProgressLines(bool verbose) : verbose_(verbose) {}

  void operator()(const model::Result& result, std::size_t done, std::size_t total) {
    constexpr std::size_t parts = 8;
    constexpr std::chrono::seconds longest_silence{30};
    if (done == 1) failed_ = 0;
    const bool is_first_failure = result.fails() && ++failed_ == 1 && done < total;
    const bool ends_a_part = total > parts && done * parts / total > (done - 1) * parts / total;
    const bool is_due = ends_a_part || util::Clock::now() > last_ + longest_silence;
    std::string line;
    if (verbose_ || is_first_failure) {
      line = report::result_line(result, util::Palette::of(util::Stream::err));
    } else if (is_due && !util::is_terminal(util::Stream::err)) {
      line = fmt::format("{} failed so far; the last to end was {}",
                         failed_ == 0 ? "none" : std::to_string(failed_),
                         util::printable(result.title()));
    } else {
      return;
    }
    last_ = util::Clock::now();
    util::show_status("");
    util::print(util::Stream::err,
                fmt::format("[{:>{}}/{}] {}\n", done, std::to_string(total).size(), total, line));
  }

 private:
  bool verbose_;
  std::size_t failed_ = 0;
  util::Clock::time_point last_ = util::Clock::now();
};

}  // namespace

void announce(const std::string& line) {
  util::show_status("");
  util::print(util::Stream::err, fmt::format("tracevet: {}\n", util::printable(line)));
}

void show_progress(const Context& context, suite::RunOptions& options) {
  options.on_activity = util::show_status;
  options.on_stage = announce;
  options.on_result = ProgressLines(context.verbose);
}

}  // namespace tracevet::cli
