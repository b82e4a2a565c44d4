#include "backend/registry.hpp"
#include "check/manual.hpp"
#include "cli/command.hpp"
#include "suite/scenarios.hpp"
#include "suite/settings.hpp"
#include "util/suggest.hpp"

namespace tracevet::cli {
namespace {

using Topics = std::vector<model::Topic>;

using Folders = std::vector<std::string>;

Topics scenarios(const Context& context, const Folders& added) {
  Folders folders = suite::Settings::parse(context.config, context.config_file).scenario_folders;
  folders.insert(folders.end(), added.begin(), added.end());
  Topics topics;
  for (const suite::Scenario& scenario : suite::find_scenarios(folders))
    topics.push_back({scenario.name, scenario.summary});
  return topics;
}

Topics rules(const Context& /*context*/, const Folders& /*added*/) {
  return check::describe_rules();
}

Topics backends(const Context& context, const Folders& /*added*/) {
  const backend::Registry registry(context.config.table("backends"));
  Topics topics;
  for (const backend::Profile& profile : registry.profiles()) {
    const backend::TorchSettings torch = profile.torch.value_or(backend::TorchSettings());
    topics.push_back({.name = profile.name,
                      .summary = profile.summary,
                      .torch = torch.values,
                      .environment = torch.environment});
  }
  return topics;
}

Topics faults(const Context& context, const Folders& /*added*/) {
  const backend::Registry registry(context.config.table("backends"));
  Topics topics;
  for (const backend::Profile& profile : registry.profiles()) {
    for (const auto& [name, summary] : profile.faults) topics.push_back({name, summary});
  }
  return topics;
}

struct Subject {
  std::string_view name;
  Topics (*topics)(const Context&, const Folders&);
};

constexpr std::array subjects{
    Subject{"scenarios", scenarios},
    Subject{"rules", rules},
    Subject{"backends", backends},
    Subject{"faults", faults},
};

class List final : public Command {
 public:
  std::string_view summary() const override { return "List scenarios, rules, back ends or faults"; }
  std::optional<model::Document> shows() const override { return model::Catalogue(); }

  void declare(Arguments& arguments) override {
    arguments.text("what", "WHAT", subject_, "scenarios, rules, backends or faults",
                   Arguments::Need::required);
    arguments.texts("--scenarios", "DIR", folders_, "Add the scenarios in this folder");
  }

  ExitStatus run(const Context& context) override {
    const Subject& subject = util::find_named(subjects, &Subject::name, "list", subject_);
    context.show(model::Catalogue{subject_, subject.topics(context, folders_)});
    return ExitStatus::as_expected;
  }

 private:
  std::string subject_;
  Folders folders_;
};

}  // namespace

std::unique_ptr<Command> list_command() { return std::make_unique<List>(); }

}  // namespace tracevet::cli
