#include "tracevet/tracevet.hpp"

#include <ostream>

#include "check/checker.hpp"
#include "check/expect/query.hpp"
#include "diff/comparer.hpp"
#include "report/text.hpp"
#include "trace/args.hpp"
#include "trace/failure.hpp"
#include "util/parallel.hpp"

namespace tracevet {
namespace {

/// Returns `job()`, with the public Error in place of ours.
template <typename Job>
auto in_public(const Job& job) {
  try {
    return job();
  } catch (const util::Error& error) {
    throw Error(error.what());
  }
}

Finding::Severity public_severity(model::Severity severity) {
  if (severity == model::Severity::error) return Finding::Severity::error;
  return severity == model::Severity::warning ? Finding::Severity::warning
                                              : Finding::Severity::note;
}

Event public_event(model::ListedEvent listed) {
  Event event{.kind = std::move(listed.kind),
              .name = std::move(listed.name),
              .category = std::move(listed.category),
              .kernel_class = std::move(listed.kernel_class),
              .op = std::move(listed.op),
              .launch = std::move(listed.launch),
              .pid = std::move(listed.pid),
              .tid = std::move(listed.tid),
              .start_ns = listed.start,
              .duration_ns = listed.duration};
  for (model::EventArg& arg : listed.args) event.args.emplace(arg.key, std::move(arg.text));
  return event;
}

std::unique_ptr<trace::Trace> read(const check::Checker& checker, const std::string& path) {
  try {
    return checker.read(trace::open_file(path), {}, trace::with_every_arg(util::available_cores()));
  } catch (...) {
    throw util::Error("{}", trace::explain_failure(path));
  }
}

}  // namespace

struct Trace::State {
  State(std::string file, const config::Table& config)
      : path(std::move(file)),
        registry(config.table("backends")),
        checker(registry, check::Settings::parse(config)),
        trace(read(checker, path)) {}

  Report judge(const check::Checker& judging,
               std::span<const check::Expectation> expectations) const {
    const model::TraceReport checked =
        judging.check(*trace, path, expectations, util::available_cores()).report;
    Report report{.ok = !judging.settings().fails(checked.findings),
                  .text = report::render_text(model::CheckReport{.traces = {checked}}, {})};
    for (const model::Finding& finding : checked.findings) {
      report.findings.push_back(
          {finding.rule, public_severity(finding.severity), finding.count, finding.message});
    }
    return report;
  }

  std::string path;
  backend::Registry registry;
  check::Checker checker;
  std::unique_ptr<trace::Trace> trace;
};

std::ostream& operator<<(std::ostream& stream, const Report& report) {
  return stream << report.text;
}

Trace::Trace(const std::string& path, const std::string& config)
    : state_(in_public([&] {
        return std::make_shared<const State>(
            path, config.empty() ? config::Table() : config::Table::load(config));
      })) {}

std::string Trace::backend() const { return state_->trace->profile().name; }

Report Trace::check() const {
  return in_public([&] { return state_->judge(state_->checker, {}); });
}

Report Trace::expect(const std::string& spec) const {
  return in_public([&] {
    const check::Checker without_rules(state_->registry, {.ignore = {"*"}});
    return state_->judge(without_rules, std::array{check::Expectation::parse(spec)});
  });
}

std::vector<Event> Trace::events(const std::string& selection) const {
  std::vector<Event> events;
  check::EventLister lister(*state_->trace);
  for (const trace::Event event :
       in_public([&] { return check::Query(selection).events_in(*state_->trace); })) {
    events.push_back(public_event(lister.list(event)));
  }
  return events;
}

Report Trace::compare(const Trace& other) const {
  const model::DiffReport compared = in_public([&] {
    return diff::compare_traces(state_->checker, *state_->trace, state_->path, *other.state_->trace,
                                other.state_->path);
  });
  return {.ok = compared.differences.empty(), .text = report::render_text(compared, {})};
}

}  // namespace tracevet
