#include "check/manual.hpp"
#include "cli/command.hpp"

namespace tracevet::cli {
namespace {

class Explain final : public Command {
 public:
  std::string_view summary() const override { return "Say what a rule checks, and why"; }
  std::optional<model::Document> shows() const override { return model::Topic(); }

  void declare(Arguments& arguments) override {
    arguments.text("rule", "RULE", rule_, "A rule's id, or 'expectation'",
                   Arguments::Need::required);
  }

  ExitStatus run(const Context& context) override {
    context.show(check::explain(rule_));
    return ExitStatus::as_expected;
  }

 private:
  std::string rule_;
};

}  // namespace

std::unique_ptr<Command> explain_command() { return std::make_unique<Explain>(); }

}  // namespace tracevet::cli
