#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "backend/vocabulary.hpp"
#include "config/table.hpp"
#include "util/regex.hpp"

namespace tracevet::backend {

/// Tells what a kernel computes. All profiles' patterns apply together, because portable libraries
/// cross vendors and a bare name has no back end.
class KernelClassifier {
 public:
  /// Takes the `kernel_names` and `kernel_operators` of one profile.
  void learn(const config::Table& profile, util::Regex::Compile compile);

  /// `op` is the operator that launched the kernel, or empty.
  KernelClass classify(std::string_view name, std::string_view op = {}) const;

 private:
  struct NamePattern {
    KernelClass kernel_class;
    std::int64_t priority;
    util::Regex expression;
  };

  struct OperatorPattern {
    KernelClass kernel_class;
    std::vector<KernelClass> overrides;
    util::Regex expression;
  };

  std::optional<KernelClass> by_name(std::string_view name) const;

  std::vector<NamePattern> names_;  ///< The one that wins comes first.
  std::vector<OperatorPattern> operators_;
};

}  // namespace tracevet::backend
