#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "integrate/upstream/pytest_launcher.hpp"
#include "integrate/upstream/test.hpp"

namespace tracevet::integrate {

/// A file that skipped itself, raised, crashed or hung as it was imported.
struct Uncollected {
  Test file;
  model::Outcome outcome;
};

struct Collection {
  std::filesystem::path root;  ///< Where node ids start.
  std::vector<Test> tests;
  std::vector<Uncollected> uncollected;
};

/// Throws Error if an argument for pytest names no file or folder.
void require_files(const std::vector<std::string>& arguments,
                   const std::filesystem::path& directory);

/// Asks pytest which tests the files, folders and node ids name. A file that takes pytest down is
/// left out of the next try. Throws Error if no test is left.
Collection collect(PytestLauncher& pytest, std::vector<std::string> arguments);

/// The outcome that a "finish" or "uncollected" event tells of.
model::Outcome outcome_of(const suite::Json& event);

}  // namespace tracevet::integrate
