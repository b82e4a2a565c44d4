// A plan as text and as Markdown. The names in it are chosen by whoever opens a pull request.

#include "report/plan_text.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "report/doctor_text.hpp"
#include "report/markdown.hpp"
#include "util/text.hpp"

namespace tracevet::report {
namespace {

using util::Colour;
using util::count_of;

std::string_view verdict_of(const model::PlannedJob& job) {
  if (job.run) return "run";
  return job.selected ? "gated" : "skip";
}

Colour colour_of(const model::PlannedJob& job) {
  if (job.run) return Colour::green;
  return job.selected ? Colour::yellow : Colour::dim;
}

std::string count_jobs(const model::Plan& plan) {
  return fmt::format("{} of {} to run",
                     std::ranges::count(plan.jobs, true, &model::PlannedJob::run),
                     count_of(plan.jobs.size(), "job"));
}

std::string literal(std::string_view text) {
  constexpr std::string_view special = "\\`*_[]<>|&~$@#!:.";
  std::string result;
  for (const char character : util::printable(text)) {
    if (special.find(character) != std::string_view::npos) result += '\\';
    result += character;
  }
  return result;
}

}  // namespace

std::string plan_text(const model::Plan& plan, const util::Palette& paint) {
  std::string text = paint(Colour::bold, util::printable(plan.summary)) + '\n';
  for (const model::Notice& notice : plan.notices) text += notice_line(notice, paint) + '\n';
  text += '\n';
  std::size_t width = 0;
  for (const model::PlannedJob& job : plan.jobs) width = std::max(width, job.name.size());
  for (const model::PlannedJob& job : plan.jobs) {
    text += fmt::format("{}  {:<{}}  {}\n",
                        paint(colour_of(job), fmt::format("{:<5}", verdict_of(job))), job.name,
                        width, util::printable(job.reason));
  }
  return fmt::format("{}\n{}\n", text, count_jobs(plan));
}

std::string plan_text(const model::PlanLint& lint, const util::Palette& paint) {
  std::string text;
  for (const auto& [file, line, message] : lint.problems) {
    text += fmt::format("{}:{}: {}\n", util::printable(file), line, util::printable(message));
  }
  const std::string outcome =
      lint.problems.empty() ? "ok" : count_of(lint.problems.size(), "problem");
  return text + fmt::format("{} ({} and {}, against {})\n", paint(Colour::bold, outcome),
                            count_of(lint.patterns, "pattern"), count_of(lint.jobs, "job"),
                            count_of(lint.files, "file"));
}

std::string Markdown::render(const model::Plan& plan, const Style& /*style*/) {
  std::string text = fmt::format("### {}\n\n{}\n\n", count_jobs(plan), literal(plan.summary));
  for (const model::Notice& notice : plan.notices) {
    text += fmt::format("> **{}:** {}\n\n", name_of(notice.severity), literal(notice.message));
  }
  text += "| Job | Plan | Why |\n|---|---|---|\n";
  for (const model::PlannedJob& job : plan.jobs) {
    text += fmt::format("| `{}` | {} | {} |\n", job.name, job.run ? "**run**" : verdict_of(job),
                        literal(job.reason));
  }
  return text;
}

}  // namespace tracevet::report
