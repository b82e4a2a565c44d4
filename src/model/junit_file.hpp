#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/merge.hpp"

namespace tracevet::model {

/// What another test runner, such as ctest or pytest, wrote of its tests.
struct JUnitFile {
  /// Throws Error if the text is cut short, or is other XML.
  static JUnitFile parse(const std::string& path, std::string_view text);

  std::string path;
  bool is_own = false;          ///< tracevet wrote it.
  std::vector<Result> results;  ///< They have back ends only if it is tracevet's own.
  std::string damage;           ///< What shows that tests are missing from it, if anything does.
};

/// Whether the text starts as XML does, in any encoding.
bool is_xml(std::string_view text);

/// The files as parts of a merge with `others`. Those of one folder share a column, in place of a
/// back end. What tracevet's own files only repeat of `others` is left out.
std::vector<Part> parts_of(std::vector<JUnitFile> files, std::span<const Part> others);

}  // namespace tracevet::model
