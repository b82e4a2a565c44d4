#pragma once

#include <memory>

#include "trace/contents.hpp"

namespace tracevet::trace {

/// Streams a file of any format through any number of threads; the result is the same for all
/// options but `wanted_args`. Throws NotATrace, LimitPassed, or Error if the file cannot be read.
Contents read_contents(std::unique_ptr<Source> file, const ReadOptions& options);

}  // namespace tracevet::trace
