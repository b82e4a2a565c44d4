#pragma once

#include <memory>

#include "trace/columns.hpp"
#include "trace/header.hpp"
#include "trace/input/input.hpp"
#include "trace/json/scanner.hpp"
#include "trace/limits.hpp"
#include "util/glob.hpp"

namespace tracevet::trace {

struct ReadOptions {
  util::Globs wanted_args;
  Limits limits;
  unsigned threads = 1;
  std::size_t piece_size = 256 << 10;  ///< With simdjson's index, it stays in a core's own cache.
};

/// All that a trace file says, before anything is made of it.
struct Contents {
  Encoding encoding = Encoding::utf8;
  std::string damage;  ///< To the compression.
  Outline outline;
  Header header;
  Columns columns;
  std::shared_ptr<Dictionaries> dictionaries = std::make_shared<Dictionaries>();
};

/// Streams a file through any number of threads; the result is the same for all options but
/// `wanted_args`. Throws NotATrace, LimitPassed, or Error if the file cannot be read.
Contents read_contents(std::unique_ptr<Source> file, const ReadOptions& options);

}  // namespace tracevet::trace
