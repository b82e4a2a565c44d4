// `softccl`, the device's back end for torch.distributed.

#include <optional>
#include <string>
#include <utility>

#include <torch/csrc/distributed/c10d/ProcessGroup.hpp>
#include <torch/library.h>

#include "collectives/launch.hpp"
#include "ops/kernel.hpp"
#include "runtime/api.hpp"
#include "runtime/memory.hpp"
#include "runtime/stream_pool.hpp"

namespace softdev {
namespace {

using Gloo = c10d::Backend;
using Splits = std::vector<std::int64_t>;

class SoftBackend final : public c10d::Backend {
 public:
  SoftBackend(const c10::intrusive_ptr<Gloo>& gloo, std::span<const std::int64_t> ranks)
      : Backend(gloo->getRank(), gloo->getSize()), communicator_(gloo, ranks) {}

  // NOLINTNEXTLINE(readability-const-return-type): PyTorch declares it so.
  const std::string getBackendName() const override { return "softccl"; }
  void setSequenceNumberForGroup() override {}
  std::uint64_t getSequenceNumberForGroup() override {
    return communicator_.collectives_launched();
  }

  WorkHandle allreduce(Tensors& tensors, const c10d::AllreduceOptions& options) override {
    return run({{"allreduce", "all_reduce", "ncclSoftKernel_AllReduce"},
                tensors,
                tensors,
                [=](Gloo& gloo, Tensors& in, Tensors&) { return gloo.allreduce(in, options); }});
  }

  WorkHandle broadcast(Tensors& tensors, const c10d::BroadcastOptions& options) override {
    return run({{"broadcast", "broadcast", "ncclSoftKernel_Broadcast"},
                tensors,
                tensors,
                [=](Gloo& gloo, Tensors& in, Tensors&) { return gloo.broadcast(in, options); },
                static_cast<int>(options.rootRank)});
  }

  WorkHandle reduce(Tensors& tensors, const c10d::ReduceOptions& options) override {
    return run({{"reduce", "reduce", "ncclSoftKernel_Reduce"},
                tensors,
                tensors,
                [=](Gloo& gloo, Tensors& in, Tensors&) { return gloo.reduce(in, options); },
                static_cast<int>(options.rootRank)});
  }

  WorkHandle allgather(std::vector<Tensors>& outputs, Tensors& inputs,
                       const c10d::AllgatherOptions& options) override {
    return run({{"all_gather", "all_gather", "ncclSoftKernel_AllGather"},
                inputs,
                outputs.at(0),
                [=](Gloo& gloo, Tensors& in, Tensors& out) {
                  std::vector<Tensors> lists(1, out);
                  return gloo.allgather(lists, in, options);
                }});
  }

  WorkHandle _allgather_base(at::Tensor& output, at::Tensor& input,
                             const c10d::AllgatherOptions& options) override {
    return run({{"_allgather_base", "_all_gather_base", "ncclSoftKernel_AllGather"},
                {input},
                {output},
                [=](Gloo& gloo, Tensors& in, Tensors& out) {
                  return gloo._allgather_base(out[0], in[0], options);
                }});
  }

  WorkHandle _reduce_scatter_base(at::Tensor& output, at::Tensor& input,
                                  const c10d::ReduceScatterOptions& options) override {
    return run({{"_reduce_scatter_base", "_reduce_scatter_base", "ncclSoftKernel_ReduceScatter"},
                {input},
                {output},
                [=](Gloo& gloo, Tensors& in, Tensors& out) {
                  return gloo._reduce_scatter_base(out[0], in[0], options);
                }});
  }

  WorkHandle alltoall_base(at::Tensor& output, at::Tensor& input, Splits& output_splits,
                           Splits& input_splits, const c10d::AllToAllOptions& options) override {
    return run({.names = {"all_to_allv", "all_to_all", "ncclSoftKernel_SendRecv"},
                .inputs = {input},
                .outputs = {output},
                .start =
                    [=](Gloo& gloo, Tensors& in, Tensors& out) mutable {
                      return gloo.alltoall_base(out[0], in[0], output_splits, input_splits,
                                                options);
                    },
                .input_splits = input_splits,
                .output_splits = output_splits});
  }

  WorkHandle send(Tensors& tensors, int peer, int tag) override {
    return run({{"send", "send", "ncclSoftKernel_SendRecv"},
                tensors,
                tensors,
                [=](Gloo& gloo, Tensors& in, Tensors&) { return gloo.send(in, peer, tag); },
                peer,
                true});
  }

  WorkHandle recv(Tensors& tensors, int peer, int tag) override {
    return run({{"recv", "recv", "ncclSoftKernel_SendRecv"},
                tensors,
                tensors,
                [=](Gloo& gloo, Tensors& in, Tensors&) { return gloo.recv(in, peer, tag); },
                peer,
                true});
  }

  /// Unlike the rest, it holds up the host.
  WorkHandle barrier(const c10d::BarrierOptions& options) override {
    const c10::Device device = getBoundDeviceId().value_or(soft_device(current_device()));
    WorkHandle work = run({{"barrier", "all_reduce_barrier", "ncclSoftKernel_AllReduce"},
                           {device_tensor({0}, at::device(device).dtype(at::kByte))},
                           {},
                           [=](Gloo& gloo, Tensors&, Tensors&) { return gloo.barrier(options); }});
    synchronize_stream(communication_stream(device.index()));
    return work;
  }

  // Two ranks that each sent before they received would wait for ever, but for a batch.
  bool supportsCoalescing() const override { return true; }
  void startCoalescing() override { batch_.emplace(); }
  WorkHandle endCoalescing() override {
    std::vector<Operation> batch = std::exchange(batch_, {}).value_or(std::vector<Operation>());
    TORCH_CHECK(!batch.empty(), "a batch needs at least one operation");
    return communicator_.launch(*this, std::move(batch));
  }

 private:
  WorkHandle run(Operation operation) {
    if (!batch_) return communicator_.launch(*this, {std::move(operation)});
    batch_->push_back(std::move(operation));
    return nullptr;
  }

  Communicator communicator_;
  std::optional<std::vector<Operation>> batch_;
};

/// Python has no other way to a C++ back end but through pybind11, which needs Python's headers.
void add_soft_backend(const c10::intrusive_ptr<c10d::ProcessGroup>& group, at::IntArrayRef ranks) {
  group->setBackend(soft_type, c10d::ProcessGroup::BackendType::CUSTOM,
                    c10::make_intrusive<SoftBackend>(group->getBackend(at::kCPU),
                                                     std::span(ranks.data(), ranks.size())));
}

TORCH_LIBRARY(softdev, library) { library.def("add_backend", add_soft_backend); }

}  // namespace
}  // namespace softdev
