#include "check/checker.hpp"

#include "check/expect/judge.hpp"
#include "util/parallel.hpp"

namespace tracevet::check {
namespace {

void add_findings(std::string_view rule, std::vector<model::Finding> findings,
                  model::TraceReport& report) {
  for (model::Finding& finding : findings) {
    finding.rule = rule;
    finding.path = report.path;
    const auto place =
        std::ranges::upper_bound(report.findings, finding.severity, {}, &model::Finding::severity);
    report.findings.insert(place, std::move(finding));
  }
}

/// What is missing from a damaged file is the damage's doing, which has its own finding.
void excuse(model::Finding& finding) {
  if (finding.severity == Severity::note) return;
  finding.severity = Severity::note;
  finding.message += ", perhaps because the file has lost events";
}

}  // namespace

Checker::Checker(const backend::Registry& registry, Settings settings)
    : registry_(registry), settings_(std::move(settings)) {
  for (const Rule& rule : all_rules()) {
    if (settings_.enables(rule.id)) rules_.push_back(&rule);
  }
}

util::Globs Checker::wanted_args(std::span<const Expectation> expectations) const {
  util::Globs wanted = Rank::args();
  const auto add = [&](const std::vector<std::string>& args) {
    wanted.insert(wanted.end(), args.begin(), args.end());
  };
  for (const Rule* rule : rules_) add(rule->args);
  for (const Expectation& expectation : expectations) add(expectation.args());
  // The back end is not known until the trace has been read.
  for (const backend::Profile& profile : registry_.profiles()) {
    add(profile.work.kernel_args);
    add(profile.work.launched_kernel_args);
    add(profile.work.copy_args);
  }
  return wanted;
}

Audit Checker::audit_for(const Rule& rule) const {
  const auto own = settings_.rules.find(rule.id);
  const Nanoseconds usual = rule.tolerance.value_or(0);
  return {settings_.examples,
          own == settings_.rules.end() ? usual : own->second.tolerance.value_or(usual)};
}

void Checker::record(const Rule& rule, Audit& audit, model::TraceReport& report,
                     bool is_excused) const {
  std::ranges::find(report.rules, rule.id, &model::Coverage::rule)->checked += audit.checked();
  const auto own = settings_.rules.find(rule.id);
  std::vector<model::Finding> findings = audit.take_findings();
  std::ranges::stable_sort(findings, {}, [&](const model::Finding& finding) {
    return std::ranges::find(rule.codes, finding.code, &Code::id);
  });
  for (model::Finding& finding : findings) {
    if (is_excused) excuse(finding);
    if (own == settings_.rules.end() || finding.severity == Severity::note) continue;
    finding.severity = own->second.severity.value_or(finding.severity);
  }
  add_findings(rule.id, std::move(findings), report);
}

Checked Checker::check(std::unique_ptr<trace::Source> file, const std::string& path,
                       std::span<const Expectation> expectations,
                       trace::ReadOptions options) const {
  const unsigned threads = options.threads;
  return check(*read(std::move(file), expectations, std::move(options)), path, expectations,
               threads);
}

std::unique_ptr<Trace> Checker::read(std::unique_ptr<trace::Source> file,
                                     std::span<const Expectation> expectations,
                                     trace::ReadOptions options) const {
  std::ranges::move(wanted_args(expectations), std::back_inserter(options.wanted_args));
  options.limits = settings_.limits;
  return std::make_unique<Trace>(std::move(file), registry_, options);
}

Checked Checker::check(const Trace& trace, const std::string& path,
                       std::span<const Expectation> expectations, unsigned threads) const {
  Checked checked{.report = {.path = path,
                             .backend = trace.profile().name,
                             .events = trace.size(),
                             .device_events = trace.calls().size() + trace.work().size()}};

  std::vector<Audit> audits;
  for (const Rule* rule : rules_) {
    audits.push_back(audit_for(*rule));
    checked.report.rules.push_back({.rule = std::string(rule->id)});
  }
  util::parallel_for(rules_.size() + 1, threads, [&](std::size_t index) {
    if (index == rules_.size()) {
      checked.rank = Rank::of(trace, path);
    } else if (rules_[index]->check != nullptr) {
      rules_[index]->check(trace, audits[index]);
    }
  });
  for (std::size_t index = 0; index < rules_.size(); ++index) {
    record(*rules_[index], audits[index], checked.report,
           rules_[index]->needs_every_event && trace.has_lost_events());
  }

  for (const Expectation& expectation : expectations) {
    std::vector<model::Finding> findings = judge(expectation, trace, settings_.examples);
    checked.report.expectations.push_back({.spec = expectation.spec, .met = findings.empty()});
    add_findings(expectation_id, std::move(findings), checked.report);
  }
  return checked;
}

void Checker::check_as_set(std::span<Checked> traces) const {
  std::vector<Rank> ranks;
  std::vector<model::TraceReport*> reports;
  for (Checked& trace : traces) {
    if (!trace.rank) continue;
    ranks.push_back(std::move(*trace.rank));
    reports.push_back(&trace.report);
  }
  for (const std::vector<std::size_t>& job : find_jobs(ranks)) {
    std::vector<Rank> members;
    members.reserve(job.size());
    for (const std::size_t index : job) members.push_back(std::move(ranks[index]));
    for (const Rule* rule : rules_) {
      if (rule->check_job == nullptr) continue;
      std::vector<Audit> audits(job.size(), audit_for(*rule));
      rule->check_job(members, audits);
      for (std::size_t index = 0; index < job.size(); ++index)
        record(*rule, audits[index], *reports[job[index]]);
    }
  }
}

}  // namespace tracevet::check
