#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace tracevet::integrate {

/// Puts back what a step staged in a checkout and its submodules, as `git apply --index` does.
/// Rewrites compares files with the index, which must therefore be as it was at the start.
class Staging {
 public:
  using Names = std::vector<std::string>;

  Staging(std::filesystem::path checkout, std::filesystem::path notes)
      : checkout_(std::move(checkout)), notes_(std::move(notes)) {}

  void begin() const;
  /// Notes the index as the step left it, and returns the files whose entries have changed.
  Names end() const;
  /// Restores each entry that is as `end` found it, or of whose file `is_the_steps` holds. Returns
  /// what to tell the user.
  Names undo(const std::function<bool(const std::string&)>& is_the_steps) const;

 private:
  std::vector<std::filesystem::path> noted_checkouts() const;

  std::filesystem::path checkout_;
  std::filesystem::path notes_;
};

}  // namespace tracevet::integrate
