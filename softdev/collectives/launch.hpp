#pragma once

// A collective is a kernel on the device's communication stream, in which Gloo moves the data.
// It leaves the events that ProcessGroupNCCL's do.

#include <functional>
#include <span>
#include <vector>

#include <torch/csrc/distributed/c10d/Backend.hpp>

namespace softdev {

using Tensors = std::vector<at::Tensor>;
using WorkHandle = c10::intrusive_ptr<c10d::Work>;

struct CollectiveNames {
  const char* recorded;    ///< The "Collective name" of `record_param_comms`.
  const char* annotation;  ///< Follows the library's name and a colon.
  const char* kernel;      ///< Starts as NCCL's do, which is how analysers tell them.
};

struct Operation {
  CollectiveNames names;
  Tensors inputs;
  Tensors outputs;
  /// Starts Gloo on host views of the tensors.
  std::function<WorkHandle(c10d::Backend& gloo, Tensors& inputs, Tensors& outputs)> start;
  int rank = -1;  ///< The root or peer, if there is one.
  bool is_point_to_point = false;
  std::vector<std::int64_t> input_splits;
  std::vector<std::int64_t> output_splits;
};

/// One rank's end of a process group.
class Communicator {
 public:
  /// `ranks` are the members' ranks in the default group.
  Communicator(c10::intrusive_ptr<c10d::Backend> gloo, std::span<const std::int64_t> ranks);
  ~Communicator();
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  /// One kernel does all of the operations at once, and is named after the first.
  WorkHandle launch(c10d::Backend& group, std::vector<Operation> operations);

  std::uint64_t collectives_launched() const { return collectives_launched_; }

 private:
  c10::intrusive_ptr<c10d::Backend> gloo_;
  int first_rank_ = 0;
  int rank_stride_ = 1;  ///< -1 if the ranks are not evenly spaced.
  std::uint64_t collectives_launched_ = 0;
  std::uint64_t messages_launched_ = 0;
};

}  // namespace softdev
