#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "check/session/session.hpp"
#include "model/result.hpp"

namespace tracevet::suite {

struct RecordedJournal {
  std::string file;  ///< Within the scenario's folder.
};

struct RecordedTrace {
  std::string file;  ///< Within the scenario's folder.
  std::vector<std::string> expectations;
  /// Tells a file that the profiler never wrote from one that was lost since.
  bool written = true;

  // The first release recorded none of these.
  std::optional<check::Session> session;
  std::optional<RecordedJournal> journal;
  bool warnings_fail = false;
  std::vector<std::string> allowed;    ///< Globs for the ids of findings that are no failure here.
  std::vector<std::string> forbidden;  ///< And for those that are one, however mild.

  /// One of the traces in a worker's reply.
  static RecordedTrace of(std::string_view reply, const std::filesystem::path& folder);
};

/// What running a scenario left behind. With its traces, it is all that judging needs.
struct Record {
  static constexpr std::string_view file_name = "record.json";

  std::string backend;
  std::string scenario;
  model::Outcome ending;  ///< Of its processes alone: `pass` if the traces are to decide.
  std::vector<RecordedTrace> traces;

  void save(const std::filesystem::path& folder) const;
  /// Throws Error if the folder's record is damaged, or a trace of it is no file in the folder.
  static Record load(const std::filesystem::path& folder);
};

/// The first try, at index 0, has the case's own folder, and each retry one within it.
std::filesystem::path folder_of_try(const std::filesystem::path& folder, std::size_t index);

}  // namespace tracevet::suite
