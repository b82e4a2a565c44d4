#include "suite/doctor.hpp"

#include "cli/command.hpp"
#include "cli/machine_options.hpp"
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

  Outcome run(const Context& context) override {
    const backend::Registry registry(context.config.table("backends"));
    const suite::Demands demands(registry, machine_.backends, "",
                                 machine_.settings(context).hardware);
    const std::string python = machine_.python_to_use();
    util::show_status("probing " + python);
    const model::DoctorReport report = suite::examine(registry, demands, python);
    context.show(report);
    if (!has_error(report.notices)) return Outcome::as_expected;
    throw util::Error("{}", report.notices.front().message);
  }

 private:
  MachineOptions machine_;
};

}  // namespace

std::unique_ptr<Command> doctor_command() { return std::make_unique<Doctor>(); }

}  // namespace tracevet::cli
