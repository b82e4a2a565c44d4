#pragma once

// PyTorch's CUPTI monitor writes one recording as JSON or in Perfetto's format. These undo what it
// does differently for Perfetto's, as far as the file allows, so that both give the same events.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "trace/perfetto/drafts.hpp"

namespace tracevet::trace::perfetto::pytorch {

/// The JSON's `baseTimeNanoseconds`, if this first packet of a file is PyTorch's.
std::optional<std::uint64_t> base_time(const Message& packet);

/// Only static and dynamic shared memory together are Kineto's, and the file has only the second.
constexpr std::string_view omitted_arg = "shared memory";

/// A descriptor's pid and tid have lost their signs.
std::int64_t pid_of(std::int64_t written);
std::int64_t tid_of(std::int64_t written, std::string_view thread_name);

/// Restores the nulls among a slice's args. Returns its category, if that was left out.
std::optional<std::string_view> restore_slice(const Track& track, Args& args);

/// One render stage.
struct Work {
  std::string category;  ///< At first, the name of its stage.
  std::string name;
  std::string tid;  ///< At first, the name of its queue.
  Args args;
};

/// Gives it the category, row and args that it has in JSON.
void restore_work(Work& work);

/// Gives each annotation on a stream the `External id` of the host's annotation of that name in
/// which its first work was launched.
void restore_external_ids(Drafts& drafts, std::span<const EventId> stages);

/// Marks the recording's window, which for JSON too is just the extent of its slices.
void add_window(Drafts& drafts, std::uint64_t offset);

}  // namespace tracevet::trace::perfetto::pytorch
