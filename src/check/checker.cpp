#include "check/checker.hpp"

#include "check/edits.hpp"
#include "check/expect/judge.hpp"
#include "util/parallel.hpp"

namespace tracevet::check {
namespace {

void add_findings(std::vector<model::Finding> findings, model::TraceReport& report) {
  for (model::Finding& finding : findings) {
    finding.path = report.path;
    const auto place =
        std::ranges::upper_bound(report.findings, finding.severity, {}, &model::Finding::severity);
    report.findings.insert(place, std::move(finding));
  }
}

/// What is missing from a damaged or thinned file is no fault of the profiler's.
void excuse(model::Finding& finding, const Trace& trace) {
  if (finding.severity == Severity::note) return;
  if (trace.has_lost_events()) {
    finding.message += ", perhaps because the file has lost events";
  } else if (lacks_short_slices(trace)) {
    finding.message += ", perhaps because short slices were filtered out";
  } else {
    return;
  }
  finding.severity = Severity::note;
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
  add({"stream"});
  return wanted;
}

Audit Checker::audit_for(const Rule& rule) const {
  const auto own = settings_.rules.find(rule.id);
  const Nanoseconds usual = rule.tolerance.value_or(0);
  return {settings_.examples,
          own == settings_.rules.end() ? usual : own->second.tolerance.value_or(usual)};
}

void Checker::record(const Rule& rule, Audit& audit, Ledger& ledger, model::TraceReport& report,
                     const Trace* trace) const {
  std::ranges::find(report.rules, rule.id, &model::Coverage::rule)->checked += audit.checked();
  const auto own = settings_.rules.find(rule.id);
  for (Found& found : audit.take_found()) {
    model::Finding& finding = found.finding;
    if (rule.needs_every_event && trace != nullptr) excuse(finding, *trace);
    if (own != settings_.rules.end() && finding.severity != Severity::note)
      finding.severity = own->second.severity.value_or(finding.severity);
    ledger.add(rule, std::move(found), audit.checked());
  }
}

template <typename Which>
void Checker::apply(const Trace& trace, const Which& which, unsigned threads, Ledger& ledger,
                    model::TraceReport& report, std::optional<Rank>* rank) const {
  std::vector<std::pair<const Rule*, Audit>> audits;
  for (const Rule* rule : rules_) {
    if (rule->check != nullptr && which(*rule)) audits.emplace_back(rule, audit_for(*rule));
  }
  util::parallel_for(audits.size() + 1, threads, [&](std::size_t index) {
    if (index < audits.size()) {
      audits[index].first->check(trace, audits[index].second);
    } else if (rank != nullptr) {
      *rank = Rank::of(trace, report.path);
    }
  });
  for (auto& [rule, audit] : audits) record(*rule, audit, ledger, report, &trace);
}

void Checker::apply_to_ranks(const Trace& file, unsigned threads, Ledger& ledger,
                             model::TraceReport& report) const {
  apply(file, [](const Rule& rule) { return rule.judges_file; }, threads, ledger, report);
  std::vector<Rank> job;
  for (const trace::MergedRank& rank : file.merged_ranks()) {
    const Trace own(file, rank, threads);
    apply(own, [](const Rule& rule) { return !rule.judges_file; }, threads, ledger, report);
    job.push_back(Rank::of(own, report.path, rank.number));
  }
  // Replicas that are served side by side have a world each, and the file does not part them.
  if (job.size() < 2 || job.front().world_size.value_or(std::ssize(job)) < std::ssize(job)) return;
  for (const Rule* rule : rules_) {
    if (rule->check_job == nullptr) continue;
    std::vector<Audit> audits(job.size(), audit_for(*rule));
    rule->check_job(job, audits);
    for (Audit& audit : audits) record(*rule, audit, ledger, report);
  }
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
                       std::span<const Expectation> expectations, unsigned threads,
                       Culprits* culprits) const {
  Checked checked{.report = {.path = path,
                             .backend = trace.profile().name,
                             .events = trace.size(),
                             .device_events = trace.calls().size() + trace.work().size()}};

  model::TraceReport& report = checked.report;
  for (const Rule* rule : rules_) report.rules.push_back({.rule = std::string(rule->id)});

  Ledger ledger;
  if (trace.merged_ranks().empty()) {
    apply(trace, [](const Rule&) { return true; }, threads, ledger, report, &checked.rank);
  } else {
    apply_to_ranks(trace, threads, ledger, report);
  }
  for (const Rule* rule : rules_) {
    if (rule->review == nullptr) continue;
    Audit audit = audit_for(*rule);
    rule->review(trace, report.rules, audit);
    record(*rule, audit, ledger, report);
  }
  add_findings(ledger.close(report.rules, settings_.examples), report);
  if (culprits != nullptr) ledger.add_culprits_to(*culprits);

  for (const Expectation& expectation : expectations) {
    std::vector<Found> misses = judge(expectation, trace, settings_.examples);
    checked.report.expectations.push_back({.spec = expectation.spec, .met = misses.empty()});
    for (auto& [finding, violations] : misses) {
      if (culprits != nullptr) culprits->try_emplace(finding.id(), std::move(violations));
      add_findings({std::move(finding)}, report);
    }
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
      for (std::size_t index = 0; index < job.size(); ++index) {
        model::TraceReport& report = *reports[job[index]];
        Ledger ledger;
        record(*rule, audits[index], ledger, report);
        add_findings(ledger.close(report.rules, settings_.examples), report);
      }
    }
  }
}

}  // namespace tracevet::check
