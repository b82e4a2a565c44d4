#include "collectives/launch.hpp"

#include <string>
#include <tuple>
#include <utility>

#include <c10/core/StreamGuard.h>
#include <torch/csrc/distributed/c10d/ParamCommsUtils.hpp>

#include "ops/kernel.hpp"
#include "runtime/api.hpp"
#include "runtime/memory.hpp"
#include "runtime/stream_pool.hpp"

namespace softdev {
namespace {

/// As with NCCL, waiting for it holds up the current stream, and not the host.
class QueuedWork final : public c10d::Work {
 public:
  /// Takes the place of what was last launched on the stream, which must be the current one.
  QueuedWork(Stream& stream, Tensors outputs)
      : device_(stream.device()),
        outputs_(std::move(outputs)),
        future_(c10::make_intrusive<c10::ivalue::Future>(c10::ListType::ofTensors(),
                                                         std::vector{soft_device(device_)})) {
    record_event(end_, stream);
    future_->markCompleted(outputs_);
  }

  bool isCompleted() override { return query_event(end_); }
  void synchronize() override { wait_for_event(current_stream(device_), end_); }
  bool wait(std::chrono::milliseconds /*timeout*/) override {
    synchronize();
    return true;
  }
  Tensors result() override { return outputs_; }
  c10::intrusive_ptr<c10::ivalue::Future> getFuture() override { return future_; }

 private:
  int device_;
  Tensors outputs_;
  c10::intrusive_ptr<c10::ivalue::Future> future_;
  Event end_;
};

std::int64_t elements_in(const Tensors& tensors) {
  std::int64_t elements = 0;
  for (const at::Tensor& tensor : tensors) elements += tensor.numel();
  return elements;
}

void launch_gloo(c10d::Backend& gloo, std::vector<Operation> operations) {
  Kernel kernel(operations.front().names.kernel, Api::driver_launch_kernel_ex);
  for (Operation& operation : operations) {
    for (at::Tensor& tensor : operation.inputs) tensor = kernel.operand(tensor);
    for (at::Tensor& tensor : operation.outputs) tensor = kernel.operand(tensor);
  }
  kernel.launch([&gloo, operations = std::move(operations)]() mutable {
    std::vector<WorkHandle> started;
    started.reserve(operations.size());
    for (Operation& each : operations)
      started.push_back(each.start(gloo, each.inputs, each.outputs));
    for (const WorkHandle& work : started) work->wait();
  });
}

}  // namespace

Communicator::Communicator(c10::intrusive_ptr<c10d::Backend> gloo,
                           std::span<const std::int64_t> ranks)
    : gloo_(std::move(gloo)) {
  if (ranks.empty()) return;  // The default group.
  first_rank_ = static_cast<int>(ranks[0]);
  if (ranks.size() > 1) rank_stride_ = static_cast<int>(ranks[1] - ranks[0]);
  for (std::size_t index = 2; index < ranks.size(); ++index) {
    if (ranks[index] - ranks[index - 1] != rank_stride_) first_rank_ = rank_stride_ = -1;
  }
}

// Kernels only borrow Gloo: a stream's thread must not be the one to free a Python object.
Communicator::~Communicator() { drain_streams(); }

WorkHandle Communicator::launch(c10d::Backend& group, std::vector<Operation> operations) {
  const Operation first = operations.front();
  const at::Tensor& any = first.inputs.empty() ? first.outputs.at(0) : first.inputs.front();
  std::uint64_t& launched = first.is_point_to_point ? messages_launched_ : collectives_launched_;
  const auto sequence = std::tuple(static_cast<std::int64_t>(++launched), first.is_point_to_point);
  const auto name = std::tuple(group.getGroupUid(), group.getGroupDesc());
  RECORD_PARAM_COMMS_DATA(sequence, name, first.inputs, first.outputs,
                          first.rank < 0 ? group.getRank() : first.rank, first.names.recorded,
                          elements_in(first.inputs), elements_in(first.outputs), any.scalar_type(),
                          first.input_splits, first.output_splits, first_rank_, rank_stride_,
                          group.getSize());

  Stream& stream = communication_stream(any.device().index());
  wait_for_stream(stream, current_stream(stream.device()));
  const c10::StreamGuard on_stream(
      c10::Stream(c10::Stream::UNSAFE, soft_device(stream.device()), stream.id()));
  {
    RECORD_USER_SCOPE(group.getBackendName() + ":" + first.names.annotation);
    launch_gloo(*gloo_, std::move(operations));
  }
  return c10::make_intrusive<QueuedWork>(stream, first.outputs);
}

}  // namespace softdev
