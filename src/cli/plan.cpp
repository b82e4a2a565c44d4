#include "ci/plan/file_list.hpp"
#include "ci/plan/lint.hpp"
#include "ci/plan/planner.hpp"
#include "ci/plan/repository.hpp"
#include "ci/plan/step_outputs.hpp"
#include "cli/command.hpp"
#include "report/markdown.hpp"
#include "util/secrets.hpp"

namespace tracevet::cli {
namespace {

class Plan final : public Command {
 public:
  std::string_view summary() const override { return "Say which CI jobs a change needs, and why"; }
  std::optional<model::Document> shows() const override {
    if (lint_) return model::PlanLint();
    return model::Plan();
  }

  void declare(Arguments& arguments) override {
    arguments.text("--event", "NAME", event_.name,
                   "pull_request, push, merge_group, workflow_dispatch or schedule; by default "
                   "GitHub's, else what the local branch would get");
    arguments.text("--changed", "FILE", changed_,
                   "Take the files from this list, or -, and not from git");
    arguments.text("--branch", "NAME", event_.branch,
                   "The branch that is pushed to, or merged into");
    arguments.text("--tag", "NAME", event_.tag, "The tag that is pushed");
    arguments.text("--base", "REVISION", event_.base,
                   "What is merged into, or was there before the push");
    arguments.text("--head", "REVISION", event_.head,
                   "What is merged or pushed; locally, the working tree");
    arguments.flag("--fork", event_.fork, "The pull request comes from a fork");
    arguments.flag("--dependabot", event_.dependabot,
                   "The pull request or push comes from Dependabot");
    arguments.flag("--lint", lint_,
                   "Find patterns that match no tracked file, and jobs that nothing selects");
  }

  ExitStatus run(const Context& context) override {
    const auto pipeline = ci::Pipeline::parse(context.config, context.config_file);
    if (lint_) {
      const model::PlanLint found = ci::lint(pipeline, files_to_lint());
      context.show(found);
      return found.problems.empty() ? ExitStatus::as_expected : ExitStatus::wrong;
    }
    const model::Plan plan = ci::make_plan(
        pipeline, ci::find_change(ci::read_event(event_), changed_, pipeline.full_run_every));
    ci::append_to_step_file("GITHUB_OUTPUT", ci::step_outputs(plan));
    ci::append_to_step_file("GITHUB_STEP_SUMMARY",
                            util::mask_secrets(report::Markdown::render(plan)));
    context.show(plan);
    return ExitStatus::as_expected;
  }

 private:
  std::vector<std::string> files_to_lint() const {
    if (!changed_.empty()) return ci::read_file_list(changed_);
    try {
      return ci::Repository().tracked_files();
    } catch (const util::Error& error) {
      throw util::Error(
          "cannot list the tracked files: {}; run this in the repository, or list them "
          "with --changed",
          error.what());
    }
  }

  ci::EventFlags event_;
  std::string changed_;
  bool lint_ = false;
};

}  // namespace

std::unique_ptr<Command> plan_command() { return std::make_unique<Plan>(); }

}  // namespace tracevet::cli
