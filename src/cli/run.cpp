#include "check/checker.hpp"
#include "cli/conclusion.hpp"
#include "cli/machine_options.hpp"
#include "cli/overlay_options.hpp"
#include "cli/run_progress.hpp"
#include "suite/out_folder.hpp"
#include "suite/runner.hpp"

namespace tracevet::cli {
namespace {

constexpr std::string_view default_out = suite::OutFolder::default_path;

class Run final : public Command {
 public:
  std::string_view summary() const override {
    return "Run workloads with known answers, and check their traces";
  }
  std::optional<model::Document> shows() const override { return model::RunReport(); }

  void declare(Arguments& arguments) override {
    arguments.texts("scenario", "SCENARIO", options_.scenarios, "Names or globs; all by default");
    machine_.declare(arguments);
    arguments.text("--out", "DIR", options_.out,
                   fmt::format("Takes traces, logs and results; {} by default", default_out));
    arguments.text("--inject", "FAULT", options_.fault,
                   "Make the tracer misbehave; one or more of `tracevet list faults`, as a,b");
    arguments.count("--timeout", "SECONDS", timeout_, "In place of each scenario's own limit");
    arguments.flag("--strict", strict_, "Fail on warnings too, and if nothing is tested");
    arguments.flag("--no-known", no_known_, "Excuse no failure, shipped or your own");
    arguments.texts("--scenarios", "DIR", folders_, "Add the scenarios in this folder");
    arguments.count("--jobs", "N", options_.jobs, "Run N scenarios at once; 1 by default");
    arguments.flag("--fail-fast", options_.fail_fast,
                   "Stop at the first failure that is not known");
    arguments.text("--shard", "I/N", shard_, "Run only the I-th of N parts");
    arguments.flag("--no-fork", no_fork_, "Start a fresh interpreter for every scenario");
    declare_overlay(arguments, overlay_);
  }

  ExitStatus run(const Context& context) override {
    const backend::Registry registry(context.config.table("backends"));
    check::Settings settings = check::Settings::parse(context.config);
    settings.strict = settings.strict || strict_;

    complete_options(context);
    // Whoever names a scenario has an answer in `unsupported`, and a shard may hold no others.
    if (!settings.strict && (!options_.scenarios.empty() || options_.shard.count > 1))
      options_.idleness = suite::Idleness::warning;
    const check::Checker checker(registry, settings);
    const bool only_lends_rank = options_.launch && options_.launch->rank > 0;
    model::Results results =
        integrate::run_or_compare(registry, overlay_, options_, [&](const auto& options) {
          if (!only_lends_rank) return suite::run_suite(registry, checker, options);
          suite::lend_rank(registry, options);
          return model::RunReport();
        });
    return only_lends_rank ? ExitStatus::as_expected : conclude(context, std::move(results));
  }

 private:
  void complete_options(const Context& context) {
    options_.backends = machine_.backends;
    options_.python = machine_.python_to_use();
    options_.settings = machine_.settings(context);
    std::ranges::copy(folders_, std::back_inserter(options_.settings.scenario_folders));
    if (timeout_ > 0) options_.time_limit = std::chrono::seconds(timeout_);
    if (!no_known_)
      options_.known = suite::KnownFailures::load(context.config, suite::Tests::scenarios);
    if (!shard_.empty()) options_.shard = suite::parse_shard(shard_);
    options_.fork = !no_fork_;
    options_.launch = suite::Launch::from_environment();
    options_.repeat = repeat_command(context);
    show_progress(context, options_);
  }

  std::vector<std::string> repeat_command(const Context& context) const {
    std::vector<std::string> words{context.program, "run"};
    if (options_.launch) {
      words.insert(words.begin(),
                   {"torchrun", "--standalone", "--no-python",
                    fmt::format("--nproc-per-node={}", options_.launch->world_size)});
    }
    const auto add = [&](const char* option, const std::string& value) {
      if (!value.empty()) words.insert(words.end(), {option, value});
    };
    add("--config", context.config_file);
    add("--python", machine_.python);
    for (const std::string& folder : folders_) add("--scenarios", folder);
    add("--inject", options_.fault);
    add("--timeout", timeout_ > 0 ? std::to_string(timeout_) : "");
    if (strict_) words.emplace_back("--strict");
    if (no_known_) words.emplace_back("--no-known");
    if (no_fork_) words.emplace_back("--no-fork");
    return words;
  }

  suite::RunOptions options_{.out = std::string(default_out)};
  integrate::OverlayOptions overlay_;
  MachineOptions machine_;
  std::vector<std::string> folders_;
  std::string shard_;
  unsigned timeout_ = 0;
  bool strict_ = false;
  bool no_known_ = false;
  bool no_fork_ = false;
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<Run>(); }

}  // namespace tracevet::cli
