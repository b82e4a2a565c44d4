#pragma once

// A kernel is ATen's own CPU code, run on a stream over host views of the device's memory.

#include <functional>
#include <optional>

#include <ATen/core/Tensor.h>

#include "runtime/work.hpp"

namespace softdev {

/// A CPU tensor over the same memory. A stream's thread can drop it safely, as it has no Python
/// object and no autograd history.
at::Tensor host_view(const at::Tensor& tensor);

/// A CPU tensor that neither the profiler nor PyTorch's memory statistics hear of.
at::Tensor staging_tensor(at::IntArrayRef sizes, at::ScalarType type);

/// The present value of a CPU tensor, which its owner is then free to change.
at::Tensor staged_copy(const at::Tensor& tensor);

/// An uninitialised device tensor, made without a call to an operator.
at::Tensor device_tensor(at::IntArrayRef sizes, const at::TensorOptions& options);
at::Tensor device_tensor(at::IntArrayRef sizes, at::IntArrayRef strides,
                         const at::TensorOptions& options);

/// Gathers a kernel's operands, then launches it on the current stream of their device.
class Kernel {
 public:
  explicit Kernel(const char* name, Api api = Api::launch_kernel)
      : work_{.api = api, .name = name} {}

  /// What the body must use in place of the tensor. Takes device tensors and CPU scalars.
  at::Tensor operand(const at::Tensor& tensor);
  std::optional<at::Tensor> operand(const std::optional<at::Tensor>& tensor);

  void count_flops(std::int64_t flops) { work_.flops += flops; }

  void launch(std::function<void()> body);

 private:
  Work work_;
  int device_ = -1;  ///< The current one, until an operand says otherwise.
};

}  // namespace softdev
