// Copies to, from and within the device, which block when CUDA's would.

#include <ATen/ExpandUtils.h>
#include <ATen/record_function.h>
#include <torch/library.h>

#include "ops/kernel.hpp"
#include "runtime/api.hpp"
#include "runtime/memory.hpp"

namespace softdev {
namespace {

/// Both are host views. The bytes counted are those of the device's side.
Work transfer(const char* name, const at::Tensor& from, const at::Tensor& to, std::size_t bytes) {
  return {.kind = WorkKind::copy,
          .name = name,
          .bytes = static_cast<std::int64_t>(bytes),
          .body = [from, to] { to.copy_(from); }};
}

bool in_pinned_memory(const at::Tensor& tensor) { return is_pinned(tensor.storage().data()); }

void upload(const at::Tensor& source, const at::Tensor& target, bool non_blocking) {
  const bool pinned = in_pinned_memory(source);
  const char* name = pinned ? "Memcpy HtoD (Pinned -> Device)" : "Memcpy HtoD (Pageable -> Device)";
  // Pageable memory may be changed or freed as soon as the call returns.
  const at::Tensor from = non_blocking && !pinned ? staged_copy(source) : host_view(source);
  Work copy = transfer(name, from, host_view(target), target.nbytes());
  if (non_blocking) {
    enqueue(std::move(copy));
  } else {
    copy_and_wait(std::move(copy));
  }
}

void download(const at::Tensor& source, const at::Tensor& target, bool non_blocking) {
  const bool pinned = in_pinned_memory(target);
  const char* name = pinned ? "Memcpy DtoH (Device -> Pinned)" : "Memcpy DtoH (Device -> Pageable)";
  Work copy = transfer(name, host_view(source), host_view(target), source.nbytes());
  if (non_blocking && pinned) {
    enqueue(std::move(copy));
  } else {
    copy_and_wait(std::move(copy));
  }
}

bool is_plain_bytes(const at::Tensor& source, const at::Tensor& target) {
  return source.dtype() == target.dtype() && source.sizes() == target.sizes() &&
         source.strides() == target.strides() && source.is_non_overlapping_and_dense() &&
         source.is_conj() == target.is_conj() && source.is_neg() == target.is_neg();
}

void copy_within_device(const at::Tensor& source, const at::Tensor& target) {
  if (is_plain_bytes(source, target)) {
    enqueue(transfer("Memcpy DtoD (Device -> Device)", host_view(source), host_view(target),
                     target.nbytes()));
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
  } else {
    TORCH_CHECK(source.device() == target.device(), "cannot copy from ", source.device(), " to ",
                target.device(), ": go through the CPU");
    copy_within_device(source, target);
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
