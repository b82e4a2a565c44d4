#include "check/session/mismatches.hpp"

namespace tracevet::check {

void Mismatches::add(const Code& code, const std::string& subject, Event event,
                     const std::string& detail) {
  Group& group = groups_[{code.id, subject}];
  group.code = &code;
  if (++group.count > most_examples_) return;
  if (!event) return group.examples.push_back({.text = detail});
  group.examples.push_back(
      {.text = fmt::format("{}: {}{}", describe(event), detail, whereabouts(event)),
       .place = event.place()});
}

void Mismatches::append_to(model::TraceReport& report) const {
  report.rules.push_back({.rule = std::string(rule_), .checked = checked_});
  for (const auto& [key, group] : groups_) {
    Audit audit(most_examples_, 0);
    audit.report(*group.code, group.count, {{"subject", key.second}}, group.examples);
    model::Finding finding = audit.take_findings().front();
    finding.rule = rule_;
    finding.expectation = key.second;
    finding.path = report.path;
    report.findings.push_back(std::move(finding));
  }
  std::ranges::stable_sort(report.findings, {}, &model::Finding::severity);
}

}  // namespace tracevet::check
