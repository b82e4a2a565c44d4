#include "check/checker.hpp"
#include "cli/conclusion.hpp"
#include "cli/machine_options.hpp"
#include "cli/run_progress.hpp"
#include "integrate/source/route.hpp"
#include "suite/out_folder.hpp"
#include "util/terminal.hpp"
#include "util/text.hpp"

namespace tracevet::cli {
namespace {

integrate::Part parse_part(const std::string& word) {
  if (word.empty()) return integrate::Part::whole;
  if (word == "build") return integrate::Part::build;
  if (word == "test") return integrate::Part::test;
  throw util::Error("--only needs build or test, not {}", util::quote(word));
}

integrate::Steps::Observer step_progress() {
  const auto on_start = [](const model::Step& step) {
    announce(fmt::format("{}: {}", step.name, step.command));
  };
  const auto on_end = [](const model::Step& step) {
    announce(step.status == model::StepStatus::reused
                 ? fmt::format("{}: reused, as {}", step.name, step.command)
                 : fmt::format("{}: {} after {}", step.name, name_of(step.status),
                               util::format_duration(step.duration)));
  };
  return {on_start, on_end, util::show_status};
}

class Integrate final : public Command {
 public:
  std::string_view summary() const override {
    return "Build PyTorch with a Kineto change in place of its submodule, and test it";
  }
  std::optional<model::Document> shows() const override { return model::RunReport(); }

  void declare(Arguments& arguments) override {
    machine_.declare(arguments);
    arguments.text("--out", "DIR", out_,
                   fmt::format("Takes logs, traces and results; {} by default", out_));
    arguments.text("--only", "build|test", only_, "Do one half, as on a runner of its own");
    arguments.text("--artifacts", "DIR", artifacts_,
                   "What the build leaves for the tests; artifacts in --out by default");
    arguments.flag("--dry-run", dry_run_, "List the steps, and run and change nothing");
    arguments.flag("--rebuild", rebuild_, "Build even if no input has changed");
    arguments.flag("--audit", audit_, "Run the upstream tests that are skipped, too");
  }

  ExitStatus run(const Context& context) override {
    const std::string config_file =
        context.config_file.empty() ? "tracevet.toml" : context.config_file;
    if (!context.config.has("integrate")) {
      throw util::Error(
          "there is no [integrate] table in {}; it names the host, the submodule and "
          "your build commands",
          util::quote(config_file));
    }
    if (machine_.backends.size() > 1)
      throw util::Error("a build is for one back end; give --backend once");

    const backend::Registry registry(context.config.table("backends"));
    const auto settings = integrate::SourceSettings::parse(
        context.config.table("integrate"), config_file, registry,
        machine_.backends.empty() ? "" : machine_.backends.front());
    const check::Checker checker(registry, check::Settings::parse(context.config));
    const integrate::SourceOptions options = options_of(context);
    return conclude(context, dry_run_ ? integrate::dry_run(settings, options)
                                      : integrate::integrate(registry, checker, settings, options));
  }

 private:
  integrate::SourceOptions options_of(const Context& context) const {
    integrate::SourceOptions options{
        .part = parse_part(only_),
        .rebuild = rebuild_,
        .audit = audit_,
        .artifacts = artifacts_.empty() ? out_ + "/artifacts" : artifacts_,
        .python = machine_.python,
        .run = {.python = default_python(),
                .out = out_,
                .repeat = {context.program},
                .settings = machine_.settings(context),
                .known = suite::KnownFailures::load(context.config, suite::Tests::scenarios)},
        .known_tests = suite::KnownFailures::load(context.config, suite::Tests::pytest),
        .observer = step_progress()};
    if (!context.config_file.empty())
      options.run.repeat.insert(options.run.repeat.end(), {"--config", context.config_file});
    show_progress(context, options.run);
    return options;
  }

  MachineOptions machine_;
  std::string out_{suite::OutFolder::default_path};
  std::string only_;
  std::string artifacts_;
  bool dry_run_ = false;
  bool rebuild_ = false;
  bool audit_ = false;
};

}  // namespace

std::unique_ptr<Command> integrate_command() { return std::make_unique<Integrate>(); }

}  // namespace tracevet::cli
