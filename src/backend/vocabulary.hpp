#pragma once

// The vendor-neutral words that profiles translate into, and that rules are written in.

#include <array>
#include <cstdint>
#include <string_view>

namespace tracevet::backend {

enum class Kind : std::uint8_t {
  op,
  annotation,
  python,
  memory,
  runtime_call,
  driver_call,
  kernel,
  copy,
  memset,
  graph_node,  ///< Other work that a graph puts on a stream, such as a host callback.
  device_annotation,
  device_wait,   ///< The device's own record of a sync or a wait.
  metric_range,  ///< Hardware metrics around a kernel, or in its place.
  counter,
  session,  ///< The span of the recording.
  window_start,
  window_end,
  launch_flow,
  gradient_flow,
  metadata,
  other,
};

constexpr std::array<std::string_view, 21> kind_names{"op",
                                                      "annotation",
                                                      "python",
                                                      "memory",
                                                      "runtime-call",
                                                      "driver-call",
                                                      "kernel",
                                                      "copy",
                                                      "memset",
                                                      "graph-node",
                                                      "device-annotation",
                                                      "device-wait",
                                                      "metric-range",
                                                      "counter",
                                                      "session",
                                                      "window-start",
                                                      "window-end",
                                                      "launch-flow",
                                                      "gradient-flow",
                                                      "metadata",
                                                      "other"};

constexpr bool is_call(Kind kind) {
  return kind == Kind::runtime_call || kind == Kind::driver_call;
}

constexpr bool is_work(Kind kind) {
  return kind == Kind::kernel || kind == Kind::copy || kind == Kind::memset ||
         kind == Kind::graph_node;
}

constexpr bool is_host_slice(Kind kind) {
  return kind == Kind::op || kind == Kind::annotation || kind == Kind::python || is_call(kind);
}

/// What a runtime or driver call does.
enum class Role : std::uint8_t {
  kernel_launch,
  graph_launch,
  blocking_copy,
  copy,
  memset,
  device_sync,
  stream_sync,
  event_sync,
  event_record,
  stream_wait,
  capture_begin,
  capture_end,
  none,
};

constexpr std::array<std::string_view, 12> role_names{
    "kernel_launch", "graph_launch", "blocking_copy", "copy",
    "memset",        "device_sync",  "stream_sync",   "event_sync",
    "event_record",  "stream_wait",  "capture_begin", "capture_end"};

constexpr bool is_launch(Role role) {
  return role == Role::kernel_launch || role == Role::graph_launch;
}

constexpr bool asks_for_work(Role role) { return role <= Role::memset; }

/// In the order that breaks ties between name patterns.
enum class KernelClass : std::uint8_t {
  collective,
  attention,
  conv,
  gemm,
  copy,
  reduce,
  elementwise,
  other,
};

constexpr std::array<std::string_view, 8> class_names{
    "collective", "attention", "conv", "gemm", "copy", "reduce", "elementwise", "other"};

constexpr std::string_view name_of(KernelClass kernel_class) {
  return class_names.at(static_cast<std::size_t>(kernel_class));
}

}  // namespace tracevet::backend
