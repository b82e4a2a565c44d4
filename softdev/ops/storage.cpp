// Making, resizing and viewing tensors, and the CPU fallback for every operator with no kernel.

#include "ops/storage.hpp"

#include <cstring>
#include <memory>

#include <ATen/EmptyTensor.h>
#include <ATen/native/CPUFallback.h>
#include <ATen/ops/resize_native.h>
#include <c10/core/DeviceGuard.h>
#include <torch/library.h>

#include "ops/kernel.hpp"
#include "runtime/api.hpp"
#include "runtime/memory.hpp"
#include "runtime/stream_pool.hpp"

namespace softdev {
namespace {

at::TensorOptions checked_options(std::optional<at::ScalarType> type,
                                  std::optional<at::Layout> layout,
                                  std::optional<at::Device> device, std::optional<bool> pinned) {
  TORCH_CHECK(c10::layout_or_default(layout) == at::kStrided, "soft tensors must be strided");
  TORCH_CHECK(!pinned.value_or(false), "only CPU tensors can be pinned");
  return at::device(device.value_or(soft_type)).dtype(c10::dtype_or_default(type));
}

at::Tensor make_empty(at::IntArrayRef sizes, std::optional<at::ScalarType> type,
                      std::optional<at::Layout> layout, std::optional<at::Device> device,
                      std::optional<bool> pinned, std::optional<at::MemoryFormat> format) {
  at::Tensor tensor = device_tensor(sizes, checked_options(type, layout, device, pinned));
  if (format) tensor.unsafeGetTensorImpl()->empty_tensor_restride(*format);
  return tensor;
}

at::Tensor make_empty_strided(at::IntArrayRef sizes, at::IntArrayRef strides,
                              std::optional<at::ScalarType> type, std::optional<at::Layout> layout,
                              std::optional<at::Device> device, std::optional<bool> pinned) {
  return device_tensor(sizes, strides, checked_options(type, layout, device, pinned));
}

/// Grows the storage first, since the CPU's kernel would copy it without waiting for the stream.
const at::Tensor& resize_tensor(const at::Tensor& self, at::IntArrayRef sizes,
                                std::optional<at::MemoryFormat> format) {
  at::detail::check_size_nonnegative(sizes);
  const std::size_t needed =
      at::detail::computeStorageNbytesContiguous(sizes, self.itemsize(), self.storage_offset());
  if (self.sizes() != sizes && needed > self.storage().nbytes()) {
    resize_storage(self.storage(), needed);
  }
  return at::native::resize_(self, sizes, format);
}

void use_cpu_kernel(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  op.callBoxedForDispatchKey(c10::DispatchKey::CPU, *stack);
}

/// Copies the operands to the host, computes there, and copies the results back.
void fall_back_to_cpu(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  at::native::cpu_fallback(op, stack, /*error_on_views=*/true);
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("empty.memory_format", make_empty);
  library.impl("empty_strided", make_empty_strided);
  library.impl("resize_", resize_tensor);
  // Queued work keeps its own operands alive.
  library.impl("record_stream", [](at::Tensor& /*self*/, at::Stream /*stream*/) {});
  // These read no element, so the CPU's kernels suit any device.
  for (const char* name : {"as_strided", "view", "_reshape_alias", "unfold", "view_as_real",
                           "view_as_complex", "is_set_to", "set_.source_Tensor",
                           "set_.source_Storage", "set_.source_Storage_storage_offset"}) {
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<use_cpu_kernel>());
  }
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<fall_back_to_cpu>());
}

}  // namespace

void resize_storage(const c10::Storage& storage, std::size_t bytes) {
  TORCH_CHECK(storage.resizable(), "this storage is not resizable");
  const c10::DeviceGuard on_device(storage.device());
  c10::DataPtr block = device_allocator().allocate(bytes);
  const std::size_t kept = std::min(bytes, storage.nbytes());
  if (kept > 0 && !ShapesOnly::active()) {
    const Endpoint here{.device = current_device()};
    launch_work(
        current_stream(),
        {.api = Api::memcpy_async,
         .bytes = static_cast<std::int64_t>(kept),
         .from = here,
         .to = here,
         .body = [kept, from = std::make_shared<c10::DataPtr>(share_with_host(storage.data_ptr())),
                  to = std::make_shared<c10::DataPtr>(share_with_host(block))] {
           std::memcpy(to->get(), from->get(), kept);
         }});
  }
  storage.set_data_ptr_noswap(std::move(block));
  storage.set_nbytes(bytes);
}

}  // namespace softdev
