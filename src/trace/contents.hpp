#pragma once

#include <memory>
#include <string>
#include <vector>

#include "trace/columns.hpp"
#include "trace/header.hpp"
#include "trace/input/input.hpp"
#include "trace/limits.hpp"
#include "trace/outline.hpp"
#include "util/glob.hpp"

namespace tracevet::trace {

struct ReadOptions {
  util::Globs wanted_args;
  Limits limits;
  unsigned threads = 1;
  std::size_t piece_size = 256 << 10;  ///< It stays in a core's own cache while it is parsed.
};

/// All that a trace file says, before anything is made of it.
struct Contents {
  Encoding encoding = Encoding::utf8;
  std::string damage;  ///< To the compression.
  Outline outline;
  Header header;
  Columns columns;
  std::shared_ptr<Dictionaries> dictionaries = std::make_shared<Dictionaries>();
  /// Args that Kineto's JSON has for device work, and that this file's writer always leaves out.
  std::vector<std::string> omitted_args;
};

}  // namespace tracevet::trace
