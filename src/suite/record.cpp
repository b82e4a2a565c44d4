#include "suite/record.hpp"

#include "model/first_release.hpp"
#include "model/results_json.hpp"
#include "util/file.hpp"
#include "util/masked_formats.hpp"
#include "util/text.hpp"

namespace tracevet::suite {

namespace fs = std::filesystem;

namespace {

/// The folder may be a stranger's, and must not lead to a pipe or to this machine's own files.
bool is_plain_file(const fs::path& path) {
  std::error_code unknown;
  return fs::is_regular_file(fs::symlink_status(path, unknown));
}

/// Whoever sent the folder may have compressed its traces.
std::string find_trace(const fs::path& folder, const std::string& file, bool written) {
  if (file.find('/') != std::string::npos)
    throw util::Error("{} is outside its folder", util::quote(file));
  for (const char* suffix : {"", ".gz", ".zst"}) {
    if (is_plain_file(folder / (file + suffix))) return file + suffix;
  }
  if (written || fs::exists(folder / file))
    throw util::Error("its trace {} is missing", util::quote(file));
  return file;
}

}  // namespace

using model::from_json;  // NOLINT(misc-unused-using-decls): the library looks it up.
using model::to_json;    // NOLINT(misc-unused-using-decls): the library looks it up.

void fields(auto& json, model::Is<RecordedJournal> auto& it) { json.required("file", it.file); }

void fields(auto& json, model::Is<RecordedTrace> auto& it) {
  json.required("file", it.file)
      .required("expect", it.expectations)
      .required("written", it.written);
  json.if_any("session", it.session).if_any("journal", it.journal);
  json("warnings_fail", it.warnings_fail)("allowed", it.allowed)("forbidden", it.forbidden);
}

void fields(auto& json, model::Is<Record> auto& it) {
  json("backend", it.backend)("scenario", it.scenario);
  json("ending", it.ending.status, model::status_names)("reason", it.ending.reason);
  json("failures", it.ending.failures)("stack", it.ending.stack)("detail", it.ending.detail);
  json.time("duration_ns", it.ending.duration).required("traces", it.traces);
}

RecordedTrace RecordedTrace::of(std::string_view reply, const fs::path& folder) {
  model::Json json = model::parse_json(reply);
  std::error_code unknown;
  json["written"] = fs::exists(folder / json.at("file").get<std::string>(), unknown);
  return json.get<RecordedTrace>();
}

void Record::save(const fs::path& folder) const {
  model::Json json{{"schema", 1}};
  json.update(model::Json(*this));
  util::write_verbatim(
      folder / file_name,
      util::mask_json(json.dump(2, ' ', true, model::Json::error_handler_t::replace)) + '\n');
}

Record Record::load(const fs::path& folder) {
  const fs::path path = folder / file_name;
  try {
    if (!is_plain_file(path)) throw util::Error("it has no {}", file_name);
    const model::Json json = model::parse_json(util::read_file(path));
    if (!json.is_object() || json.at("schema") != 1) throw util::Error("its schema is not 1");
    auto record = json.get<Record>();
    for (RecordedTrace& trace : record.traces) {
      trace.file = find_trace(folder, trace.file, trace.written);
      if (trace.journal) trace.journal->file = find_trace(folder, trace.journal->file, true);
    }

    model::Outcome& ending = record.ending;
    if (ending.status > model::Status::skip)
      throw util::Error("no single try ends as {}", name_of(ending.status));
    if (is_failure(ending.status) && ending.failures.empty())
      ending.failures = {model::first_release::failure_of(ending.status, ending.reason)};
    if (ending.status == model::Status::pass && record.traces.empty())
      throw util::Error("it lists no trace");
    return record;
  } catch (const std::exception& error) {
    throw util::Error("{} is damaged: {}; ask for the folder again", util::quote(folder.native()),
                      util::printable(error.what()));
  }
}

fs::path folder_of_try(const fs::path& folder, std::size_t index) {
  return index == 0 ? folder : folder / fmt::format("retry-{}", index);
}

}  // namespace tracevet::suite
