// Copies to, from, within and between the devices, which block when CUDA's would.

#include <ATen/ExpandUtils.h>
#include <ATen/record_function.h>
#include <torch/library.h>

#include "ops/kernel.hpp"
#include "runtime/api.hpp"
#include "runtime/memory.hpp"
#include "runtime/stream_pool.hpp"

namespace softdev {
namespace {

Endpoint endpoint_of(const at::Tensor& tensor) {
  if (!tensor.is_cpu()) return {.device = tensor.device().index()};
  return {.memory = is_pinned(tensor.storage().data()) ? Memory::pinned : Memory::pageable};
}

/// It runs on the source's device, if that is one, and the bytes counted are those of that side.
void transfer(const at::Tensor& source, const at::Tensor& target, Api api) {
  const at::Tensor& on_device = source.is_cpu() ? target : source;
  launch_work(current_stream(on_device.device().index()),
              {.api = api,
               .bytes = static_cast<std::int64_t>(on_device.nbytes()),
               .from = endpoint_of(source),
               .to = endpoint_of(target),
               .body = [from = host_view(source), to = host_view(target)] { to.copy_(from); }});
}

bool is_pageable(const at::Tensor& tensor) {
  return endpoint_of(tensor).memory == Memory::pageable;
}

void upload(const at::Tensor& source, const at::Tensor& target, bool non_blocking) {
  // Pageable memory may be changed or freed as soon as the call returns.
  const bool is_staged = non_blocking && is_pageable(source);
  transfer(is_staged ? staged_copy(source) : source, target,
           non_blocking ? Api::memcpy_async : Api::memcpy);
}

void download(const at::Tensor& source, const at::Tensor& target, bool non_blocking) {
  transfer(source, target, non_blocking && !is_pageable(target) ? Api::memcpy_async : Api::memcpy);
}

/// As in PyTorch's CUDA code, the target's stream is waited for first, and then waits in turn.
void copy_to_peer(const at::Tensor& source, const at::Tensor& target) {
  Stream& sender = current_stream(source.device().index());
  Stream& receiver = current_stream(target.device().index());
  wait_for_stream(sender, receiver);
  transfer(source, target, Api::memcpy_async);
  wait_for_stream(receiver, sender);
}

bool is_plain_bytes(const at::Tensor& source, const at::Tensor& target) {
  return source.dtype() == target.dtype() && source.sizes() == target.sizes() &&
         source.strides() == target.strides() && source.is_non_overlapping_and_dense() &&
         source.is_conj() == target.is_conj() && source.is_neg() == target.is_neg();
}

void copy_within_device(const at::Tensor& source, const at::Tensor& target) {
  if (is_plain_bytes(source, target)) {
    transfer(source, target, Api::memcpy_async);
    return;
  }
  Kernel kernel("soft_copy_strided");
  kernel.launch([from = kernel.operand(source), to = kernel.operand(target)] { to.copy_(from); });
}

at::Tensor copy_tensor(const at::Tensor& source, const at::Tensor& target, bool non_blocking) {
  TORCH_CHECK(at::is_expandable_to(source.sizes(), target.sizes()), "cannot copy shape ",
              source.sizes(), " to shape ", target.sizes());
  // Some operators, such as baddbmm, start to fill their result as they shape it.
  if (target.numel() == 0 || ShapesOnly::active()) return target;
  if (source.is_cpu()) {
    upload(source, target, non_blocking);
  } else if (target.is_cpu()) {
    download(source, target, non_blocking);
  } else if (source.device() == target.device()) {
    copy_within_device(source, target);
  } else {
    TORCH_CHECK(source.device().type() == target.device().type(), "cannot copy from ",
                source.device(), " to ", target.device(), ": go through the CPU");
    copy_to_peer(source, target);
  }
  return target;
}

/// How the CPU fallback writes its results back.
at::Tensor resize_and_copy(const at::Tensor& source, const at::Tensor& target) {
  if (target.sizes() != source.sizes()) target.resize_(source.sizes());
  return copy_tensor(source, target, /*non_blocking=*/false);
}

at::Scalar read_scalar(const at::Tensor& self) {
  const at::DisableRecordFunctionGuard unprofiled;
  const at::Tensor value = staging_tensor(self.sizes(), self.scalar_type());
  download(self, value, /*non_blocking=*/false);
  return value.item();
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("_copy_from", copy_tensor);
  library.impl("_copy_from_and_resize", resize_and_copy);
  library.impl("_local_scalar_dense", read_scalar);
}

// Host views keep these lazy bits. PyTorch would resolve them with a copy, and so recurse for ever.
TORCH_LIBRARY_IMPL(aten, Conjugate, library) {
  library.impl("_copy_from", torch::CppFunction::makeFallthrough());
}
TORCH_LIBRARY_IMPL(aten, Negative, library) {
  library.impl("_copy_from", torch::CppFunction::makeFallthrough());
}

}  // namespace
}  // namespace softdev
