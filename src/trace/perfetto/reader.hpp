#pragma once

#include "trace/contents.hpp"

namespace tracevet::trace::perfetto {

/// Whether the input is in Perfetto's protobuf format. It takes none of its bytes.
bool is_trace(Input& input);

/// Reads such a file into the events that Kineto's JSON would have, on one thread.
void read(Input& input, const ReadOptions& options, Contents& contents);

/// Whether this arg of device work is the same in both formats. Any other is left out of
/// Perfetto's, or has become text there.
bool keeps_arg_of_work(std::string_view key);

}  // namespace tracevet::trace::perfetto
