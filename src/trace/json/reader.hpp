#pragma once

#include "trace/contents.hpp"

namespace tracevet::trace {

/// Reads Chrome's JSON format, as Kineto writes it, and mends what is broken.
void read_json(Input& input, const ReadOptions& options, Contents& contents);

/// Throws NotATrace if what was read is some other JSON.
void require_json_trace(const Contents& contents);

}  // namespace tracevet::trace
