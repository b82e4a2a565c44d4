#include "check/checker.hpp"
#include "cli/conclusion.hpp"
#include "suite/out_folder.hpp"
#include "suite/saved_run.hpp"
#include "suite/scenarios.hpp"
#include "suite/settings.hpp"

namespace tracevet::cli {
namespace {

class Judge final : public Command {
 public:
  std::string_view summary() const override {
    return "Judge the folder of a run again, with no device or PyTorch";
  }
  std::optional<model::Document> shows() const override { return model::RunReport(); }

  void declare(Arguments& arguments) override {
    arguments.text("folder", "DIR", folder_, fmt::format("A run's --out; {} by default", folder_));
    arguments.flag("--strict", strict_, "Fail on warnings too");
    arguments.flag("--no-known", no_known_, "Excuse no failure, shipped or your own");
  }

  ExitStatus run(const Context& context) override {
    const suite::SavedRun saved(folder_);
    std::vector<model::Notice> notices;
    const backend::Registry registry(saved.profiles(context.config.table("backends"), notices));
    check::Settings settings = check::Settings::parse(context.config);
    settings.strict = settings.strict || strict_;
    const auto known = no_known_
                           ? suite::KnownFailures()
                           : suite::KnownFailures::load(context.config, suite::Tests::scenarios);
    std::ranges::copy(known.audit(scenario_names(context, saved), registry),
                      std::back_inserter(notices));

    model::RunReport report = saved.judge(check::Checker(registry, settings), known);
    report.notices.insert(report.notices.begin(), notices.begin(), notices.end());
    return conclude(context, std::move(report));
  }

 private:
  static std::vector<std::string> scenario_names(const Context& context,
                                                 const suite::SavedRun& saved) {
    const auto settings = suite::Settings::parse(context.config, context.config_file);
    std::vector<std::string> names =
        suite::names_of(suite::find_scenarios(settings.scenario_folders));
    std::ranges::copy(saved.scenario_names(), std::back_inserter(names));
    return names;
  }

  std::string folder_{suite::OutFolder::default_path};
  bool strict_ = false;
  bool no_known_ = false;
};

}  // namespace

std::unique_ptr<Command> judge_command() { return std::make_unique<Judge>(); }

}  // namespace tracevet::cli
