#include "trace/kernels.hpp"

#include <algorithm>

namespace tracevet::trace {

using backend::KernelClass;

namespace {

void add(model::KernelUsage& sum, const model::KernelUsage& part) {
  sum.count += part.count;
  sum.total = util::add_times(sum.total, part.total);
}

}  // namespace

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
    add(usages[{kernel.name(), classes.of(kernel)}],
        {1, std::max<Nanoseconds>(kernel.duration(), 0)});
  }

  model::KernelReport report;
  std::map<KernelClass, model::KernelUsage> by_class;
  for (const auto& [kernel, usage] : usages) {
    report.kernels.push_back(
        {std::string(kernel.first), std::string(name_of(kernel.second)), usage});
    add(by_class[kernel.second], usage);
    add(report.total, usage);
  }
  const auto all = static_cast<double>(std::max<Nanoseconds>(report.total.total, 1));
  for (const auto& [kernel_class, usage] : by_class) {
    report.classes.push_back(
        {std::string(name_of(kernel_class)), usage, static_cast<double>(usage.total) / all});
  }
  std::ranges::stable_sort(report.classes, std::greater(), &model::ClassUsage::share);
  std::ranges::stable_sort(report.kernels, std::greater(), [](const model::Kernel& kernel) {
    return kernel.usage.value_or(model::KernelUsage()).total;
  });
  return report;
}

}  // namespace tracevet::trace
