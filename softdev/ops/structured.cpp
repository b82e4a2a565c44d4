// Operators that PyTorch calls "structured": it can check their arguments and shape their result
// without computing it, which is all that an asynchronous launch needs. One row adds one.

#include <array>
#include <memory>
#include <span>
#include <string>

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/native/Resize.h>
#include <torch/library.h>

#include "ops/kernel.hpp"
#include "runtime/memory.hpp"

namespace softdev {
namespace {

/// The overloads of one operator, which share a kernel.
struct Family {
  const char* kernel;
  const char* functional;
  const char* out;
  const char* in_place = nullptr;
};

constexpr auto families = std::to_array<Family>({
    {"soft_gemm_mm", "mm", "mm.out"},
    {"soft_gemm_addmm", "addmm", "addmm.out", "addmm_"},
    {"soft_gemm_bmm", "bmm", "bmm.out"},
    {"soft_gemm_baddbmm", "baddbmm", "baddbmm.out", "baddbmm_"},
    {"soft_gemm_addmv", "addmv", "addmv.out", "addmv_"},

    {"soft_elementwise_add", "add.Tensor", "add.out", "add_.Tensor"},
    {"soft_elementwise_sub", "sub.Tensor", "sub.out", "sub_.Tensor"},
    {"soft_elementwise_mul", "mul.Tensor", "mul.out", "mul_.Tensor"},
    {"soft_elementwise_div", "div.Tensor", "div.out", "div_.Tensor"},
    {"soft_elementwise_pow", "pow.Tensor_Scalar", "pow.Tensor_Scalar_out", "pow_.Scalar"},
    {"soft_elementwise_addcmul", "addcmul", "addcmul.out", "addcmul_"},
    {"soft_elementwise_addcdiv", "addcdiv", "addcdiv.out", "addcdiv_"},
    {"soft_elementwise_lerp", "lerp.Scalar", "lerp.Scalar_out", "lerp_.Scalar"},
    {"soft_elementwise_neg", "neg", "neg.out", "neg_"},
    {"soft_elementwise_sin", "sin", "sin.out", "sin_"},
    {"soft_elementwise_sinc", "sinc", "sinc.out", "sinc_"},
    {"soft_elementwise_cos", "cos", "cos.out", "cos_"},
    {"soft_elementwise_exp", "exp", "exp.out", "exp_"},
    {"soft_elementwise_log", "log", "log.out", "log_"},
    {"soft_elementwise_sqrt", "sqrt", "sqrt.out", "sqrt_"},
    {"soft_elementwise_tanh", "tanh", "tanh.out", "tanh_"},
    {"soft_elementwise_sigmoid", "sigmoid", "sigmoid.out", "sigmoid_"},
    {"soft_elementwise_gelu", "gelu", "gelu.out", "gelu_"},
    {"soft_elementwise_silu", "silu", "silu.out", "silu_"},
    {"soft_elementwise_clamp_min", "clamp_min", "clamp_min.out", "clamp_min_"},
    {"soft_elementwise_threshold_backward", "threshold_backward", "threshold_backward.grad_input"},
    {"soft_elementwise_tanh_backward", "tanh_backward", "tanh_backward.grad_input"},
    {"soft_elementwise_sigmoid_backward", "sigmoid_backward", "sigmoid_backward.grad_input"},
    {"soft_elementwise_gelu_backward", "gelu_backward", "gelu_backward.grad_input"},
    {"soft_elementwise_silu_backward", "silu_backward", "silu_backward.grad_input"},

    {"soft_reduce_sum", "sum.dim_IntList", "sum.IntList_out"},
    {"soft_reduce_mean", "mean.dim", "mean.out"},
    {"soft_reduce_amax", "amax", "amax.out"},
    {"soft_reduce_mse_loss", "mse_loss", "mse_loss.out"},
    {"soft_reduce_softmax", "_softmax", "_softmax.out"},
    {"soft_reduce_softmax_backward", "_softmax_backward_data", "_softmax_backward_data.out"},
});

bool is_product(const Family& family) {
  return std::string_view(family.kernel).starts_with("soft_gemm_");
}

/// As on an H100, where cuBLAS gives attributes and PyTorch compiles `sinc` on its first use.
Api launch_api(const Family& family) {
  if (is_product(family)) return Api::launch_kernel_ex;
  const bool is_jitted = std::string_view(family.functional) == "sinc";
  return is_jitted ? Api::driver_launch_kernel : Api::launch_kernel;
}

c10::OperatorHandle find_operator(std::string_view full_name) {
  const std::size_t dot = full_name.find('.');
  const std::string name = "aten::" + std::string(full_name.substr(0, dot));
  const std::string overload(dot == std::string_view::npos ? "" : full_name.substr(dot + 1));
  return c10::Dispatcher::singleton().findSchemaOrThrow(name.c_str(), overload.c_str());
}

/// Runs PyTorch's generic kernel, which makes the result and then calls the `out` overload to fill
/// it. Under `ShapesOnly` that call does nothing. (The Meta kernels are Python's, and far slower.)
at::Tensor plan_result(const c10::OperatorHandle& functional, torch::jit::Stack arguments) {
  const ShapesOnly shapes_only;
  const at::DisableRecordFunctionGuard unprofiled;
  functional.callBoxedForDispatchKey(c10::DispatchKey::CompositeExplicitAutogradNonFunctional,
                                     arguments);
  return arguments.back().toTensor();
}

/// A multiplication and an addition for each step along the right operand's summed dimension.
std::int64_t product_flops(const torch::jit::Stack& arguments, const at::Tensor& result) {
  const auto right = std::ranges::find_if(arguments.rbegin(), arguments.rend(),
                                          [](const c10::IValue& each) { return each.isTensor(); });
  const at::Tensor& operand = right->toTensor();
  return 2 * result.numel() * operand.size(operand.dim() == 1 ? 0 : -2);
}

enum class Form : std::uint8_t { functional, out, in_place };

class Overload final : public c10::OperatorKernel {
 public:
  Overload(const Family& family, Form form) : family_(family), form_(form) {}

  void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet /*keys*/,
                  torch::jit::Stack* stack) {
    torch::jit::Stack arguments = torch::jit::pop(*stack, op.schema().arguments().size());
    at::Tensor result;
    if (form_ == Form::out) result = torch::jit::pop(arguments).toTensor();
    if (form_ == Form::in_place) result = arguments.front().toTensor();

    if (!ShapesOnly::active()) {
      const c10::OperatorHandle functional = find_operator(family_.functional);
      fit_result(result, plan_result(functional, arguments));
      if (result.numel() > 0) launch(functional, std::move(arguments), result);
    }
    stack->emplace_back(std::move(result));
  }

 private:
  void fit_result(at::Tensor& result, const at::Tensor& plan) const {
    if (form_ == Form::functional) {
      result = device_tensor(plan.sizes(), plan.strides(), plan.options());
      return;
    }
    TORCH_CHECK(result.is_privateuseone(), family_.functional, " cannot write to a tensor on ",
                result.device());
    TORCH_CHECK(c10::canCast(plan.scalar_type(), result.scalar_type()), "result type ",
                plan.scalar_type(), " can't be cast to the desired output type ",
                result.scalar_type());
    if (form_ == Form::out) at::native::resize_output(result, plan.sizes());
    TORCH_CHECK(result.sizes() == plan.sizes(), "output with shape ", result.sizes(),
                " doesn't match the broadcast shape ", plan.sizes());
  }

  void launch(const c10::OperatorHandle& functional, torch::jit::Stack arguments,
              const at::Tensor& result) const {
    Kernel kernel(family_.kernel, launch_api(family_));
    if (is_product(family_)) kernel.count_flops(product_flops(arguments, result));
    for (c10::IValue& argument : arguments) {
      if (argument.isTensor()) argument = kernel.operand(argument.toTensor());
    }
    kernel.launch([functional, arguments, target = kernel.operand(result)] {
      torch::jit::Stack stack = arguments;  // The call consumes it, and a graph may run us again.
      functional.callBoxed(stack);
      target.copy_(stack.back().toTensor());
    });
  }

  Family family_;
  Form form_;
};

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  for (const Family& family : families) {
    const auto add = [&](const char* name, Form form) {
      library.impl(
          name, torch::CppFunction::makeFromBoxedFunctor(std::make_unique<Overload>(family, form)));
    };
    add(family.functional, Form::functional);
    add(family.out, Form::out);
    if (family.in_place != nullptr) add(family.in_place, Form::in_place);
  }
}

}  // namespace
}  // namespace softdev
