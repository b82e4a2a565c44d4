#pragma once

#include <filesystem>
#include <string>

namespace tracevet::suite {

/// The last lines of a worker's log, without native stacks and the frames that every worker has.
std::string log_tail(const std::filesystem::path& log);

struct NativeStacks {
  std::string text;     ///< Each different one once, innermost frame first.
  std::string culprit;  ///< The innermost function of the first that is not the C library's.
};

/// Names the frames that python/native_stacks.cpp wrote to the log. The libraries must still be
/// where they were.
NativeStacks native_stacks(const std::filesystem::path& log);

}  // namespace tracevet::suite
