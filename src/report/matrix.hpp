#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/summary.hpp"

namespace tracevet::report {

/// Scenarios by back end, in the order in which they first appear. It refers to its summary.
struct Matrix {
  struct Cell {
    std::vector<const model::Result*> results;  ///< Several if runs overlap.
    const model::Gap* gap = nullptr;

    bool fails() const;
    /// "pass", "missing", "pass/fail"
    std::string statuses() const;
  };

  struct Row {
    std::string_view scenario;
    std::map<std::string_view, Cell> cells;  ///< By back end. Has none where nothing was planned.

    const Cell* cell(std::string_view backend) const;
    bool fails() const;
    /// Whether its results disagree in status, or in which rules warned or failed.
    bool differs() const;
  };

  explicit Matrix(const model::Summary& summary);

  /// "soft (simulated)"
  std::string heading(std::string_view backend) const;

  std::vector<std::string_view> backends;
  std::vector<Row> rows;
};

}  // namespace tracevet::report
