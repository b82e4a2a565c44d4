#pragma once

#include "cli/command.hpp"
#include "integrate/overlay/comparison.hpp"

namespace tracevet::cli {

/// The options with which `run` and `upstream` take a candidate Kineto.
inline void declare_overlay(Arguments& arguments, integrate::OverlayOptions& overlay) {
  arguments.text("--kineto", "LIB", overlay.library,
                 "A shared Kineto to run in place of PyTorch's own");
  arguments.text("--kineto-headers", "DIR", overlay.headers,
                 "The public headers it was built with");
  arguments.flag("--compare", overlay.compare,
                 "Run PyTorch's own too, and report only what --kineto broke or fixed");
  arguments.text("--baseline", "LIB", overlay.baseline,
                 "Compare with this build, in place of PyTorch's own");
}

}  // namespace tracevet::cli
