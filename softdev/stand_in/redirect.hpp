#pragma once

// Puts a stand-in under Kineto alone. Preloading it would also show PyTorch a device that has no
// driver, and could not be done in a process that has imported PyTorch.

#include <string_view>

namespace softdev {

/// Points what the loaded library `importer` imports at the namesakes in `stand_in`, a handle from
/// dlopen. That covers the names that start with one of `prefixes`, but for those in `kept`; both
/// lists are separated by spaces. Calling one that has no namesake ends the process.
void redirect_imports(const char* importer, void* stand_in, std::string_view prefixes,
                      std::string_view kept);

}  // namespace softdev
