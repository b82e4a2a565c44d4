#include "check/checker.hpp"
#include "cli/conclusion.hpp"
#include "cli/test_arguments.hpp"

namespace tracevet::cli {
namespace {

class Run final : public Command {
 public:
  std::string_view summary() const override {
    return "Run workloads with known answers, and check their traces";
  }
  std::optional<model::Document> shows() const override { return model::RunReport(); }

  void declare(Arguments& arguments) override {
    arguments.texts("scenario", "SCENARIO", options_.scenarios, "Names or globs; all by default");
    common_.declare(arguments, "In place of each scenario's own limit");
    arguments.text("--inject", "FAULT", options_.fault,
                   "Make the tracer misbehave; one or more of `tracevet list faults`, as a,b");
    arguments.flag("--strict", strict_, "Fail on warnings too, and if nothing is tested");
    arguments.texts("--scenarios", "DIR", folders_, "Add the scenarios in this folder");
    arguments.count(
        "--jobs", "N", jobs_,
        "Run N scenarios at once; by default 1, or one a core for the whole suite with no GPU");
    arguments.flag("--no-fork", no_fork_, "Start a fresh interpreter for every scenario");
  }

  ExitStatus run(const Context& context) override {
    const backend::Registry registry(context.config.table("backends"));
    check::Settings settings = check::Settings::parse(context.config);
    settings.strict = settings.strict || strict_;

    complete_options(context);
    // Whoever names a scenario has an answer in `unsupported`.
    if (!options_.scenarios.empty()) options_.idleness = suite::Idleness::warning;
    if (settings.strict) options_.idleness = suite::Idleness::error;
    const check::Checker checker(registry, settings);
    const bool only_lends_rank = options_.launch && options_.launch->rank > 0;
    model::Results results = common_.run(registry, [&](const auto& options) {
      if (!only_lends_rank) return suite::run_suite(registry, checker, options);
      suite::lend_rank(registry, options);
      return model::RunReport();
    });
    return only_lends_rank ? ExitStatus::as_expected : conclude(context, std::move(results));
  }

 private:
  void complete_options(const Context& context) {
    common_.complete(context, suite::Tests::scenarios);
    std::ranges::copy(folders_, std::back_inserter(options_.settings.scenario_folders));
    options_.fork = !no_fork_;
    // A user's scenarios may count on running alone, and a fault's hang should cost one time limit.
    const bool is_whole_suite = options_.scenarios.empty() && options_.fault.empty() &&
                                options_.settings.scenario_folders.empty();
    options_.jobs = is_whole_suite ? jobs_ : std::max(jobs_, 1U);
    options_.launch = suite::Launch::from_environment();

    std::vector<std::string>& words = options_.repeat;
    for (const std::string& folder : folders_) common_.repeat("--scenarios", folder);
    common_.repeat("--inject", options_.fault);
    if (strict_) words.emplace_back("--strict");
    if (no_fork_) words.emplace_back("--no-fork");
    if (options_.launch) {
      words.insert(words.begin(),
                   {"torchrun", "--standalone", "--no-python",
                    fmt::format("--nproc-per-node={}", options_.launch->world_size)});
    }
  }

  TestArguments common_;
  suite::RunOptions& options_ = common_.options;
  std::vector<std::string> folders_;
  unsigned jobs_ = 0;
  bool strict_ = false;
  bool no_fork_ = false;
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<Run>(); }

}  // namespace tracevet::cli
