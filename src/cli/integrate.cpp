#include "integrate/integrate.hpp"

#include "check/checker.hpp"
#include "cli/conclusion.hpp"
#include "cli/machine_options.hpp"
#include "cli/run_progress.hpp"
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

integrate::Route parse_route(const std::string& word) {
  if (word.empty()) return integrate::Route::quickest;
  if (word == "overlay") return integrate::Route::overlay;
  if (word == "source") return integrate::Route::source;
  throw util::Error("--route needs overlay or source, not {}", util::quote(word));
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
    return "Build a Kineto change, alone or inside PyTorch, and test it";
  }
  std::optional<model::Document> shows() const override { return model::RunReport(); }

  void declare(Arguments& arguments) override {
    machine_.declare(arguments);
    arguments.text("--out", "DIR", out_,
                   fmt::format("Takes logs, traces and results; {} by default", out_));
    arguments.text("--base", "REV", base_,
                   "The commit without the change; by default, where it left the main branch");
    arguments.text("--route", "overlay|source", route_, "The quickest that will do by default");
    arguments.count(
        "--jobs", "N", jobs_,
        "Run N scenarios at once; by default one, or one a core on a simulated overlay");
    arguments.text("--only", "build|test", only_, "Do one half of the source route");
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
          "there is no [integrate] table in {}; it names your commands for building "
          "Kineto, or PyTorch",
          context.config_file.empty() ? "this folder, which has no tracevet.toml"
                                      : util::quote(config_file));
    }
    const backend::Registry registry(context.config.table("backends"));
    const auto settings = integrate::Settings::parse(context.config.table("integrate"), config_file,
                                                     registry, machine_.backends);
    const check::Checker checker(registry, check::Settings::parse(context.config));
    return conclude(context,
                    integrate::integrate(registry, checker, settings, options_of(context)));
  }

 private:
  integrate::Options options_of(const Context& context) const {
    integrate::Options options{
        .route = parse_route(route_),
        .part = parse_part(only_),
        .dry_run = dry_run_,
        .rebuild = rebuild_,
        .audit = audit_,
        .base = base_,
        .jobs = jobs_,
        .artifacts = artifacts_.empty() ? out_ + "/artifacts" : artifacts_,
        .python = machine_.python,
        .run = {.backends = machine_.backends,
                .python = default_python(),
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
  std::string base_;
  std::string route_;
  unsigned jobs_ = 0;
  std::string only_;
  std::string artifacts_;
  bool dry_run_ = false;
  bool rebuild_ = false;
  bool audit_ = false;
};

}  // namespace

std::unique_ptr<Command> integrate_command() { return std::make_unique<Integrate>(); }

}  // namespace tracevet::cli
