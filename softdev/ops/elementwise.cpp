// Elementwise operators that are not structured.

#include <cstring>

#include <ATen/ops/mse_loss_backward.h>
#include <ATen/ops/relu_native.h>
#include <torch/library.h>

#include "ops/kernel.hpp"
#include "runtime/api.hpp"
#include "runtime/stream_pool.hpp"

namespace softdev {
namespace {

at::Tensor& fill_with(at::Tensor& self, const at::Scalar& value) {
  if (self.numel() == 0) return self;
  Kernel kernel("soft_elementwise_fill");
  kernel.launch([value, target = kernel.operand(self)] { target.fill_(value); });
  return self;
}

at::Tensor& set_to_zero(at::Tensor& self) {
  if (self.numel() == 0 || !self.is_non_overlapping_and_dense()) return fill_with(self, 0);
  launch_work(current_stream(self.device().index()),
              {.api = Api::memset_async,
               .bytes = static_cast<std::int64_t>(self.nbytes()),
               .body = [target = host_view(self)] {
                 std::memset(target.mutable_data_ptr(), 0, target.nbytes());
               }});
  return self;
}

at::Tensor mse_loss_gradient(const at::Tensor& grad_output, const at::Tensor& input,
                             const at::Tensor& target, std::int64_t reduction) {
  at::Tensor gradient = device_tensor(input.sizes(), input.options());
  Kernel kernel("soft_elementwise_mse_loss_backward");
  kernel.launch([reduction, result = kernel.operand(gradient), grad = kernel.operand(grad_output),
                 actual = kernel.operand(input), wanted = kernel.operand(target)] {
    result.copy_(at::mse_loss_backward(grad, actual, wanted, reduction));
  });
  return gradient;
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("fill_.Scalar", fill_with);
  library.impl("zero_", set_to_zero);
  library.impl("mse_loss_backward", mse_loss_gradient);
  // As on CUDA, these call clamp_min.
  library.impl("relu", at::native::relu);
  library.impl("relu_", at::native::relu_);
}

}  // namespace
}  // namespace softdev
