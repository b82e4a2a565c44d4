// Prints the seconds that each stage of `tracevet check` takes on one thread, as JSON.
// Usage: stages TRACE

#include <chrono>
#include <utility>

#include <fmt/format.h>

#include "check/checker.hpp"
#include "trace/json/event_parser.hpp"
#include "trace/pieces.hpp"

namespace {

using namespace tracevet;

class Stopwatch {
 public:
  /// The seconds since the last lap.
  double lap() {
    const auto now = std::chrono::steady_clock::now();
    return std::chrono::duration<double>(now - std::exchange(last_, now)).count();
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

struct Stages {
  double unpack = 0;
  double parse = 0;
  double store = 0;
};

/// The reader's three stages, apart. It leaves out the pieces at both ends.
Stages time_reading(const char* path, const util::Globs& wanted_args) {
  trace::Input input(trace::open_file(path));
  trace::PieceCutter cutter(input, trace::ReadOptions().piece_size);
  trace::Dictionaries dictionaries;
  trace::EventParser parser(dictionaries, wanted_args);
  trace::EventRun run;
  trace::Columns columns;
  Stages stages;
  Stopwatch watch;
  for (trace::Piece piece; cutter.next(piece);) {
    stages.unpack += watch.lap();
    const bool is_parsed = piece.seems_to_end_event && parser.parse(piece.text, run);
    stages.parse += watch.lap();
    if (is_parsed) columns.append(run.batch);
    stages.store += watch.lap();
  }
  return stages;
}

}  // namespace

int main(int count, char** words) try {
  if (count != 2) throw util::Error("usage: stages TRACE");
  const backend::Registry registry{config::Table()};
  const check::Checker checker(registry, {});
  util::Globs wanted_args;
  for (const check::Rule& rule : check::all_rules())
    wanted_args.insert(wanted_args.end(), rule.args.begin(), rule.args.end());
  const auto [unpack, parse, store] = time_reading(words[1], wanted_args);

  Stopwatch watch;
  const auto trace = checker.read(trace::open_file(words[1]), {}, {});
  const double link = watch.lap() - (unpack + parse + store);
  checker.check(*trace, words[1], {}, 1);
  fmt::print(R"({{"unpack": {}, "parse": {}, "store": {}, "link": {}, "rules": {}}})", unpack,
             parse, store, link, watch.lap());
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
