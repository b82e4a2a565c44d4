#include "trace/kernels.hpp"

#include <algorithm>

namespace tracevet::trace {

using backend::KernelClass;

KernelClass KernelClasses::of(Event work) {
  if (work.kind() == Kind::copy) return KernelClass::copy;
  if (work.kind() != Kind::kernel) return KernelClass::other;
  // One graph holds the work of many operators, whichever one replays it.
  const bool is_replayed = work.parent() && work.parent().role() == Role::graph_launch;
  const Event op = is_replayed ? Event() : work.op();
  const auto [entry, is_new] =
      by_labels_.try_emplace({work.label_id(), op ? op.label_id() : work.label_id()});
  if (is_new) entry->second = trace_.classifier().classify(work.name(), op ? op.name() : "");
  return entry->second;
}

model::KernelReport summarise_kernels(const Trace& trace) {
  KernelClasses classes(trace);
  std::map<std::pair<std::string_view, KernelClass>, model::KernelUsage> usages;
  for (const Event kernel : trace.of(Kind::kernel)) {
    model::KernelUsage& usage = usages[{kernel.name(), classes.of(kernel)}];
    ++usage.count;
    usage.total = util::add_times(usage.total, std::max<Nanoseconds>(kernel.duration(), 0));
  }

  model::KernelReport report;
  for (const auto& [kernel, usage] : usages) {
    report.kernels.push_back(
        {std::string(kernel.first), std::string(name_of(kernel.second)), usage});
  }
  std::ranges::stable_sort(report.kernels, std::greater(), [](const model::Kernel& kernel) {
    return kernel.usage.value_or(model::KernelUsage()).total;
  });
  return report;
}

}  // namespace tracevet::trace
