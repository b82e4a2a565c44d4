// Vets a trace of matrix products, from any vendor's device: vet_products TRACE [BASELINE]

#include <iostream>
#include <string>
#include <vector>

#include <tracevet/tracevet.hpp>

namespace {

bool holds(const tracevet::Report& report) {
  if (!report) std::cout << report;
  return report.ok;
}

bool vet(const std::vector<std::string>& paths) {
  const tracevet::Trace trace(paths.front());
  for (const tracevet::Event& kernel : trace.events("kernel class=gemm")) {
    std::cout << trace.backend() << ": " << kernel.op << " ran " << kernel.name << " for "
              << kernel.duration_ns << " ns\n";
  }
  return holds(trace.check()) &&
         holds(trace.expect("op name=aten::mm each kernel class=gemm flow=yes")) &&
         (paths.size() == 1 || holds(tracevet::Trace(paths.back()).compare(trace)));
}

}  // namespace

int main(int count, char** words) {
  const std::vector<std::string> paths(words + 1, words + count);
  if (paths.empty() || paths.size() > 2) {
    std::cerr << "usage: vet_products TRACE [BASELINE]\n";
    return 2;
  }
  try {
    return vet(paths) ? 0 : 1;
  } catch (const tracevet::Error& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
