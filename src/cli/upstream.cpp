#include "integrate/upstream/upstream.hpp"

#include "cli/conclusion.hpp"
#include "cli/machine_options.hpp"
#include "cli/overlay_options.hpp"
#include "cli/run_progress.hpp"
#include "suite/out_folder.hpp"
#include "util/terminal.hpp"

namespace tracevet::cli {
namespace {

class Upstream final : public Command {
 public:
  std::string_view summary() const override {
    return "Run pytest files, such as PyTorch's own, so that a crash or hang costs one test";
  }
  std::optional<model::Document> shows() const override { return model::RunReport(); }

  void declare(Arguments& arguments) override {
    arguments.texts("tests", "TEST", upstream_.tests, "Files, folders or node ids");
    machine_.declare(arguments);
    arguments.text("--out", "DIR", options_.out,
                   fmt::format("Takes logs and results; {} by default", options_.out));
    arguments.count("--timeout", "SECONDS", timeout_, "For each test; 300 by default");
    arguments.text("--disabled-tests", "FILE", upstream_.disabled_tests,
                   "PyTorch's JSON file of tests to skip");
    arguments.texts("--deselected", "FILE", upstream_.deselected, "Node ids to skip, one a line");
    arguments.texts("--import-deselected", "FILE", to_import_,
                    "Print such a list as known failures, and run nothing");
    arguments.flag("--audit", upstream_.audit,
                   "Run what is skipped, and list the entries that pass or match no test");
    arguments.flag("--no-known", no_known_, "Leave out the known failures of the settings");
    arguments.flag("--fail-fast", options_.fail_fast,
                   "Stop at the first failure that is not known");
    arguments.text("--shard", "I/N", shard_, "Run only the I-th of N parts");
    declare_overlay(arguments, overlay_);
  }

  ExitStatus run(const Context& context) override {
    const backend::Registry registry(context.config.table("backends"));
    if (!to_import_.empty()) return print_imported(registry);
    if (upstream_.tests.empty())
      throw util::Error("name the tests to run, as in `tracevet upstream test/profiler`");
    if (upstream_.audit && (overlay_.compare || !overlay_.baseline.empty()))
      throw util::Error("--audit and --compare each decide what to report; use one at a time");

    complete_options(context);
    const auto job = [&](const auto& options) {
      return integrate::run_upstream(registry, upstream_, options);
    };
    return conclude(context, integrate::run_or_compare(registry, overlay_, options_, job));
  }

 private:
  ExitStatus print_imported(const backend::Registry& registry) const {
    if (!upstream_.tests.empty())
      throw util::Error("--import-deselected runs nothing; name no tests");
    for (const std::string& name : machine_.backends) registry.named(name);
    util::print(util::Stream::out, integrate::import_deselected(to_import_, machine_.backends));
    return ExitStatus::as_expected;
  }

  void complete_options(const Context& context) {
    options_.backends = machine_.backends;
    options_.python = machine_.python_to_use();
    options_.settings = machine_.settings(context);
    if (timeout_ > 0) options_.time_limit = std::chrono::seconds(timeout_);
    if (!no_known_)
      options_.known = suite::KnownFailures::load(context.config, suite::Tests::pytest);
    if (!shard_.empty()) options_.shard = suite::parse_shard(shard_);
    // A shard may hold nothing but tests for another device.
    if (options_.shard.count > 1) options_.idleness = suite::Idleness::warning;
    show_progress(context, options_);

    std::vector<std::string>& words = options_.repeat = {context.program, "upstream"};
    const auto add = [&](const char* option, const std::string& value) {
      if (!value.empty()) words.insert(words.end(), {option, value});
    };
    add("--config", context.config_file);
    add("--python", machine_.python);
    add("--timeout", timeout_ > 0 ? std::to_string(timeout_) : "");
    if (no_known_ || upstream_.audit) words.emplace_back("--no-known");
  }

  suite::RunOptions options_{.out = std::string(suite::OutFolder::default_path)};
  integrate::UpstreamOptions upstream_;
  integrate::OverlayOptions overlay_;
  MachineOptions machine_;
  std::vector<std::string> to_import_;
  std::string shard_;
  unsigned timeout_ = 0;
  bool no_known_ = false;
};

}  // namespace

std::unique_ptr<Command> upstream_command() { return std::make_unique<Upstream>(); }

}  // namespace tracevet::cli
