// Fused attention and its gradients, one kernel each, wherever the CPU would fuse it too.

#include <array>
#include <tuple>

#include <ATen/OpMathType.h>
#include <ATen/SDPBackend.h>
#include <ATen/native/transformers/attention.h>
#include <ATen/ops/_fused_sdp_choice.h>
#include <ATen/ops/_scaled_dot_product_flash_attention_for_cpu.h>
#include <ATen/ops/_scaled_dot_product_flash_attention_for_cpu_backward.h>
#include <ATen/record_function.h>
#include <torch/library.h>

#include "ops/kernel.hpp"

namespace softdev {
namespace {

using at::Tensor;

std::int64_t choose_attention(const Tensor& query, const Tensor& key, const Tensor& value,
                              const std::optional<Tensor>& mask, double dropout, bool is_causal,
                              std::optional<double> scale, bool grouped_queries) {
  constexpr auto unfused = static_cast<std::int64_t>(at::SDPBackend::math);
  const bool has_mask = mask && mask->defined();
  if (has_mask && mask->requires_grad()) return unfused;

  // The CPU's choice reads only shapes and types.
  const at::DisableRecordFunctionGuard unprofiled;
  const std::int64_t on_cpu =
      at::_fused_sdp_choice(host_view(query), host_view(key), host_view(value),
                            has_mask ? std::optional(host_view(*mask)) : std::nullopt, dropout,
                            is_causal, scale, grouped_queries);
  return on_cpu == unfused ? unfused : static_cast<std::int64_t>(at::SDPBackend::overrideable);
}

/// After the output and its log-sum-exp come values that only ragged batches and dropout need.
using Attended =
    std::tuple<Tensor, Tensor, Tensor, Tensor, c10::SymInt, c10::SymInt, Tensor, Tensor, Tensor>;

Attended attend(const Tensor& query, const Tensor& key, const Tensor& value,
                const std::optional<Tensor>& mask, double dropout, bool is_causal,
                bool /*return_debug_mask*/, std::optional<double> scale) {
  const Tensor output = device_tensor(query.sizes(), query.options());
  const Tensor log_sum_exp = device_tensor(
      query.sizes().slice(0, 3), query.options().dtype(at::toOpMathType(query.scalar_type())));

  Kernel kernel("soft_attention_forward");
  kernel.launch([output = kernel.operand(output), log_sum_exp = kernel.operand(log_sum_exp),
                 query = kernel.operand(query), key = kernel.operand(key),
                 value = kernel.operand(value), mask = kernel.operand(mask), dropout, is_causal,
                 scale] {
    const auto [attended, sums] = at::_scaled_dot_product_flash_attention_for_cpu(
        query, key, value, dropout, is_causal, mask, scale);
    output.copy_(attended);
    log_sum_exp.copy_(sums);
  });
  return {output, log_sum_exp, {}, {}, query.size(2), key.size(2), {}, {}, {}};
}

std::tuple<Tensor, Tensor, Tensor, Tensor> attend_backward(
    const Tensor& grad_output, const Tensor& query, const Tensor& key, const Tensor& value,
    const Tensor& mask, std::array<bool, 4> /*wanted*/, const Tensor& output,
    const Tensor& log_sum_exp, const Tensor& /*query_offsets*/, const Tensor& /*key_offsets*/,
    std::int64_t /*longest_query*/, std::int64_t /*longest_key*/, double dropout, bool is_causal,
    const Tensor& /*seed*/, const Tensor& /*seed_offset*/, std::optional<double> scale) {
  const Tensor grad_query = device_tensor(query.sizes(), query.options());
  const Tensor grad_key = device_tensor(key.sizes(), key.options());
  const Tensor grad_value = device_tensor(value.sizes(), value.options());

  Kernel kernel("soft_attention_backward");
  kernel.launch([grad_query = kernel.operand(grad_query), grad_key = kernel.operand(grad_key),
                 grad_value = kernel.operand(grad_value), grad_output = kernel.operand(grad_output),
                 query = kernel.operand(query), key = kernel.operand(key),
                 value = kernel.operand(value), mask = kernel.operand(std::optional(mask)),
                 output = kernel.operand(output), log_sum_exp = kernel.operand(log_sum_exp),
                 dropout, is_causal, scale] {
    const auto [of_query, of_key, of_value] =
        at::_scaled_dot_product_flash_attention_for_cpu_backward(
            grad_output, query, key, value, output, log_sum_exp, dropout, is_causal, mask, scale);
    grad_query.copy_(of_query);
    grad_key.copy_(of_key);
    grad_value.copy_(of_value);
  });
  return {grad_query, grad_key, grad_value, {}};
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  at::native::_fused_sdp_choice_stub.set_privateuse1_dispatch_ptr(choose_attention);
  library.impl("_fused_sdp_choice", choose_attention);
  library.impl("_scaled_dot_product_fused_attention_overrideable", attend);
  library.impl("_scaled_dot_product_fused_attention_overrideable_backward", attend_backward);
}

}  // namespace
}  // namespace softdev
