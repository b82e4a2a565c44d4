// Convolution and its gradients, one kernel each.

#include <array>
#include <tuple>

#include <ATen/native/ConvUtils.h>
#include <ATen/ops/convolution.h>
#include <ATen/ops/convolution_backward.h>
#include <torch/library.h>

#include "ops/kernel.hpp"

namespace softdev {
namespace {

/// Each weight meets one element at every position, of the input if transposed, else the output.
std::int64_t convolution_flops(const at::Tensor& input, const at::Tensor& weight,
                               const at::Tensor& output, bool transposed) {
  return 2 * (transposed ? input : output).numel() *
         c10::multiply_integers(weight.sizes().slice(1));
}

at::Tensor convolve(const at::Tensor& input, const at::Tensor& weight,
                    const std::optional<at::Tensor>& bias, at::IntArrayRef stride,
                    at::IntArrayRef padding, at::IntArrayRef dilation, bool transposed,
                    at::IntArrayRef output_padding, std::int64_t groups) {
  const std::vector<std::int64_t> sizes =
      transposed
          ? at::native::conv_input_size(input.sizes(), weight.sizes(), padding, output_padding,
                                        stride, dilation, groups)
          : at::native::conv_output_size(input.sizes(), weight.sizes(), padding, stride, dilation);
  at::Tensor output = device_tensor(sizes, input.options());

  Kernel kernel("soft_conv_forward");
  kernel.count_flops(convolution_flops(input, weight, output, transposed));
  kernel.launch([output = kernel.operand(output), input = kernel.operand(input),
                 weight = kernel.operand(weight), bias = kernel.operand(bias),
                 stride = stride.vec(), padding = padding.vec(), dilation = dilation.vec(),
                 output_padding = output_padding.vec(), transposed, groups] {
    output.copy_(at::convolution(input, weight, bias, stride, padding, dilation, transposed,
                                 output_padding, groups));
  });
  return output;
}

std::tuple<at::Tensor, at::Tensor, at::Tensor> convolve_backward(
    const at::Tensor& grad_output, const at::Tensor& input, const at::Tensor& weight,
    at::IntArrayRef stride, at::IntArrayRef padding, at::IntArrayRef dilation, bool transposed,
    at::IntArrayRef output_padding, std::int64_t groups, std::array<bool, 3> wanted) {
  const auto gradient = [&](bool is_wanted, at::IntArrayRef sizes) {
    return is_wanted ? device_tensor(sizes, input.options()) : at::Tensor();
  };
  const std::vector<std::int64_t> bias_sizes{grad_output.size(1)};
  const at::Tensor grad_input = gradient(wanted[0], input.sizes());
  const at::Tensor grad_weight = gradient(wanted[1], weight.sizes());
  const at::Tensor grad_bias = gradient(wanted[2], bias_sizes);

  Kernel kernel("soft_conv_backward");
  const std::int64_t flops = convolution_flops(input, weight, grad_output, transposed);
  if (wanted[0]) kernel.count_flops(flops);
  if (wanted[1]) kernel.count_flops(flops);
  kernel.launch([grad_input = kernel.operand(grad_input), grad_weight = kernel.operand(grad_weight),
                 grad_bias = kernel.operand(grad_bias), grad_output = kernel.operand(grad_output),
                 input = kernel.operand(input), weight = kernel.operand(weight),
                 stride = stride.vec(), padding = padding.vec(), dilation = dilation.vec(),
                 output_padding = output_padding.vec(), bias_sizes, transposed, groups, wanted] {
    const auto [of_input, of_weight, of_bias] =
        at::convolution_backward(grad_output, input, weight, bias_sizes, stride, padding, dilation,
                                 transposed, output_padding, groups, wanted);
    if (wanted[0]) grad_input.copy_(of_input);
    if (wanted[1]) grad_weight.copy_(of_weight);
    if (wanted[2]) grad_bias.copy_(of_bias);
  });
  return {grad_input, grad_weight, grad_bias};
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("convolution_overrideable", convolve);
  library.impl("convolution_backward_overrideable", convolve_backward);
}

}  // namespace
}  // namespace softdev
