#include "ops/kernel.hpp"

#include <utility>

#include <ATen/EmptyTensor.h>
#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/record_function.h>
#include <c10/core/DeviceGuard.h>

#include "runtime/api.hpp"
#include "runtime/memory.hpp"
#include "runtime/stream_pool.hpp"

namespace softdev {
namespace {

constexpr c10::DispatchKeySet host_keys(c10::DispatchKey::CPU);
constexpr c10::DispatchKeySet device_keys(c10::DispatchKey::PrivateUse1);

}  // namespace

at::Tensor host_view(const at::Tensor& tensor) {
  const c10::Storage& storage = tensor.storage();
  c10::Storage shared(c10::Storage::use_byte_size_t{}, storage.nbytes(),
                      share_with_host(storage.mutable_data_ptr()));
  auto view =
      at::detail::make_tensor<c10::TensorImpl>(std::move(shared), host_keys, tensor.dtype());
  view.unsafeGetTensorImpl()->set_sizes_and_strides(tensor.sizes(), tensor.strides(),
                                                    tensor.storage_offset());
  view._set_conj(tensor.is_conj());
  view._set_neg(tensor.is_neg());
  return view;
}

at::Tensor staging_tensor(at::IntArrayRef sizes, at::ScalarType type) {
  return at::detail::empty_generic(sizes, &staging_allocator(), host_keys, type, std::nullopt);
}

at::Tensor staged_copy(const at::Tensor& tensor) {
  const at::DisableRecordFunctionGuard unprofiled;
  const at::AutoDispatchBelowADInplaceOrView below_autograd;
  at::Tensor copy = staging_tensor(tensor.sizes(), tensor.scalar_type());
  copy.copy_(tensor);
  // A Python number promotes types differently from a tensor.
  if (tensor.unsafeGetTensorImpl()->is_wrapped_number()) {
    copy.unsafeGetTensorImpl()->set_wrapped_number(true);
  }
  return copy;
}

at::Tensor device_tensor(at::IntArrayRef sizes, const at::TensorOptions& options) {
  const c10::DeviceGuard on_device(options.device());
  return at::detail::empty_generic(sizes, &device_allocator(), device_keys,
                                   options.dtype().toScalarType(), std::nullopt);
}

at::Tensor device_tensor(at::IntArrayRef sizes, at::IntArrayRef strides,
                         const at::TensorOptions& options) {
  const c10::DeviceGuard on_device(options.device());
  return at::detail::empty_strided_generic(sizes, strides, &device_allocator(), device_keys,
                                           options.dtype().toScalarType());
}

at::Tensor Kernel::operand(const at::Tensor& tensor) {
  if (!tensor.defined()) return tensor;
  if (tensor.is_cpu() && tensor.dim() == 0) return staged_copy(tensor);
  TORCH_CHECK(tensor.is_privateuseone(), work_.name, " expected all tensors on the soft device, ",
              "but one is on ", tensor.device());
  if (device_ < 0) device_ = static_cast<unsigned char>(tensor.get_device());
  TORCH_CHECK(tensor.get_device() == device_, work_.name, " expected all tensors on one device, ",
              "but they are on ", soft_device(device_), " and ", tensor.device());
  work_.bytes += static_cast<std::int64_t>(tensor.nbytes());
  return host_view(tensor);
}

std::optional<at::Tensor> Kernel::operand(const std::optional<at::Tensor>& tensor) {
  if (!tensor || !tensor->defined()) return std::nullopt;
  return operand(*tensor);
}

void Kernel::launch(std::function<void()> body) {
  work_.body = std::move(body);
  launch_work(current_stream(device_), std::move(work_));
}

}  // namespace softdev
