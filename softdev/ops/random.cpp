#include "ops/random.hpp"

#include <ATen/CPUGeneratorImpl.h>
#include <torch/library.h>

#include "ops/kernel.hpp"
#include "tracing/process_mutex.hpp"

namespace softdev {
namespace {

/// Under the process mutex.
at::Generator& latest_generator() {
  static at::Generator generator = at::detail::createCPUGenerator();
  return generator;
}

at::Generator generator_for(const std::optional<at::Generator>& requested) {
  TORCH_CHECK(!requested || !requested->defined(),
              "the soft device takes no generator: seed it with torch.manual_seed");
  const std::scoped_lock lock(process_mutex());
  return latest_generator();
}

// NOLINTBEGIN(performance-unnecessary-value-param): the dispatcher demands these signatures.
at::Tensor& draw_normal(at::Tensor& self, double mean, double deviation,
                        std::optional<at::Generator> requested) {
  Kernel kernel("soft_elementwise_normal");
  kernel.launch([=, target = kernel.operand(self), generator = generator_for(requested)] {
    target.normal_(mean, deviation, generator);
  });
  return self;
}

at::Tensor& draw_uniform(at::Tensor& self, double from, double to,
                         std::optional<at::Generator> requested) {
  Kernel kernel("soft_elementwise_uniform");
  kernel.launch([=, target = kernel.operand(self), generator = generator_for(requested)] {
    target.uniform_(from, to, generator);
  });
  return self;
}
// NOLINTEND(performance-unnecessary-value-param)

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("normal_", draw_normal);
  library.impl("uniform_", draw_uniform);
}

}  // namespace

void seed_device(std::uint64_t seed) {
  const std::scoped_lock lock(process_mutex());
  latest_generator() = at::detail::createCPUGenerator(seed);
}

}  // namespace softdev
