#include "suite/doctor.hpp"

#include "cli/command.hpp"
#include "cli/machine_options.hpp"
#include "suite/known/list.hpp"
#include "suite/probe.hpp"
#include "util/terminal.hpp"

namespace tracevet::cli {
namespace {

class Doctor final : public Command {
 public:
  std::string_view summary() const override {
    return "Show what this machine can test, and what is wrong with it";
  }
  std::optional<model::Document> shows() const override { return model::DoctorReport(); }

  void declare(Arguments& arguments) override { machine_.declare(arguments); }

  ExitStatus run(const Context& context) override {
    const backend::Registry registry(context.config.table("backends"));
    const suite::Settings settings = machine_.settings(context);
    const suite::Demands demands(registry, machine_.backends, "", settings.hardware);
    const std::string python = machine_.python_to_use();
    const auto known = suite::KnownFailures::load(context.config, suite::Tests::scenarios);
    const auto scenarios = suite::names_of(suite::find_scenarios(settings.scenario_folders));
    util::show_status(suite::probing(python));
    model::DoctorReport report = suite::examine(registry, demands, python);
    // They will fail a run, but are no fault of this machine's.
    for (const model::Notice& notice : known.audit(scenarios, registry))
      report.notices.push_back({model::Severity::warning, notice.message});
    context.show(report);
    if (!has_error(report.notices)) return ExitStatus::as_expected;
    throw util::Error("{}", report.notices.front().message);
  }

 private:
  MachineOptions machine_;
};

}  // namespace

std::unique_ptr<Command> doctor_command() { return std::make_unique<Doctor>(); }

}  // namespace tracevet::cli
