#include "cli/run_progress.hpp"

#include <fmt/format.h>

#include "report/run_text.hpp"
#include "util/terminal.hpp"
#include "util/text.hpp"

namespace tracevet::cli {
namespace {

void show_result(const model::Result& result, std::size_t done, std::size_t total) {
  // A terminal has the status line, and gets the whole table at the end.
  if (util::is_terminal(util::Stream::err) && !result.fails()) return;
  util::show_status("");
  const std::string line = report::result_line(result, util::Palette::of(util::Stream::err));
  util::print(util::Stream::err,
              fmt::format("[{:>{}}/{}] {}\n", done, std::to_string(total).size(), total, line));
}

}  // namespace

void announce(const std::string& line) {
  util::show_status("");
  util::print(util::Stream::err, fmt::format("tracevet: {}\n", util::printable(line)));
}

void show_progress(suite::RunOptions& options) {
  options.on_activity = util::show_status;
  options.on_stage = announce;
  options.on_result = show_result;
}

}  // namespace tracevet::cli
