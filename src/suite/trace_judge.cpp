#include "suite/trace_judge.hpp"

#include <algorithm>

#include "check/session/device_records.hpp"
#include "check/session/session_facts.hpp"
#include "model/consequences.hpp"
#include "trace/args.hpp"
#include "util/parallel.hpp"

namespace tracevet::suite {
namespace {

/// What had to be mended to be read cannot be held to each field.
bool is_sound(const model::TraceReport& report) {
  return std::ranges::none_of(report.findings, [](const model::Finding& finding) {
    return finding.severity == model::Severity::error &&
           (finding.rule.starts_with("json-") || finding.rule == "file-complete");
  });
}

bool is_among(const util::Globs& ids, const model::Finding& finding) {
  return util::any_matches(ids, finding.id()) || util::any_matches(ids, finding.qualified_code());
}

}  // namespace

void TraceJudge::prepare(const RecordedTrace& recorded) {
  if (!recorded.journal || journals_.contains(recorded.journal->file)) return;
  const std::filesystem::path path = folder_ / recorded.journal->file;
  try {
    auto entries =
        checker_.read(trace::open_file(path), {}, trace::with_every_arg(util::available_cores()));
    const model::Json header = check::read_header(trace::open_file(path), *entries);
    journals_.try_emplace(recorded.journal->file, std::move(entries), header);
  } catch (const std::exception& error) {
    throw util::Error("{} is damaged: {}; ask for the folder again", util::quote(path.native()),
                      util::printable(error.what()));
  }
}

check::Checked TraceJudge::check(const RecordedTrace& recorded,
                                 std::span<const check::Expectation> expectations) const {
  const std::string path = folder_ / recorded.file;
  const unsigned threads = util::available_cores();
  if (!recorded.session && !recorded.journal)
    return checker_.check(trace::open_file(path), path, expectations, {.threads = threads});

  const auto trace =
      checker_.read(trace::open_file(path), expectations, trace::with_every_arg(threads));
  check::Checked checked = checker_.check(*trace, path, expectations, threads);
  const model::Json header = check::read_header(trace::open_file(path), *trace);
  if (header.is_null() || !is_sound(checked.report)) return checked;

  const check::Session* session = recorded.session ? &*recorded.session : nullptr;
  const std::size_t examples = checker_.settings().examples;
  if (session != nullptr)
    check::check_session_facts(*session, *trace, header, examples).append_to(checked.report);
  if (recorded.journal) {
    check::check_device_records(journals_.at(recorded.journal->file), session, *trace, header,
                                examples)
        .append_to(checked.report);
  }
  return checked;
}

void TraceJudge::apply_allowances(const RecordedTrace& recorded, model::TraceReport& report) const {
  std::erase_if(report.findings, [&](const model::Finding& finding) {
    return model::is_from_the_run(finding) && is_among(recorded.allowed, finding);
  });
  const auto& settings = checker_.settings().rules;
  for (model::Finding& finding : report.findings) {
    const auto own = settings.find(finding.rule);
    if (own != settings.end() && own->second.severity) continue;  // The user's choice stands.
    const bool is_unhealthy = recorded.warnings_fail &&
                              finding.severity == model::Severity::warning &&
                              !is_among(recorded.allowed, finding);
    if (is_unhealthy || is_among(recorded.forbidden, finding))
      finding.severity = model::Severity::error;
  }
  std::ranges::stable_sort(report.findings, {}, &model::Finding::severity);
}

}  // namespace tracevet::suite
