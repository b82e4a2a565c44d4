#pragma once

#include <string>

namespace tracevet::trace {

/// Call it while handling an exception from reading a trace. Returns one line that names the file,
/// the cause and the remedy, or rethrows what is no fault of the file's.
std::string explain_failure(const std::string& path);

}  // namespace tracevet::trace
