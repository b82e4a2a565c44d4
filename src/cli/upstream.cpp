#include "integrate/upstream/upstream.hpp"

#include "cli/conclusion.hpp"
#include "cli/test_arguments.hpp"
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
    common_.declare(arguments, "For each test; 300 by default");
    arguments.text("--disabled-tests", "FILE", upstream_.disabled_tests,
                   "PyTorch's JSON file of tests to skip");
    arguments.texts("--deselected", "FILE", upstream_.deselected,
                    "Node ids to skip: one a line, or a script with a bash array of them");
    arguments.texts("--import-deselected", "FILE", to_import_,
                    "Print such a list as known failures, and run nothing");
    arguments.flag("--audit", upstream_.audit,
                   "Run what is skipped, and list the entries that pass or match no test");
  }

  ExitStatus run(const Context& context) override {
    const backend::Registry registry(context.config.table("backends"));
    if (!to_import_.empty()) return print_imported(registry);
    if (upstream_.tests.empty())
      throw util::Error("name the tests to run, as in `tracevet upstream test/profiler`");
    if (upstream_.audit && (common_.overlay.compare || !common_.overlay.baseline.empty()))
      throw util::Error("--audit and --compare each decide what to report; use one at a time");

    common_.complete(context, suite::Tests::pytest);
    if (upstream_.audit && !common_.no_known) common_.options.repeat.emplace_back("--no-known");
    const auto job = [&](const auto& options) {
      return integrate::run_upstream(registry, upstream_, options);
    };
    return conclude(context, common_.run(registry, job));
  }

 private:
  ExitStatus print_imported(const backend::Registry& registry) const {
    if (!upstream_.tests.empty())
      throw util::Error("--import-deselected runs nothing; name no tests");
    for (const std::string& name : common_.machine.backends) registry.named(name);
    util::print(util::Stream::out,
                integrate::import_deselected(to_import_, common_.machine.backends));
    return ExitStatus::as_expected;
  }

  TestArguments common_;
  integrate::UpstreamOptions upstream_;
  std::vector<std::string> to_import_;
};

}  // namespace

std::unique_ptr<Command> upstream_command() { return std::make_unique<Upstream>(); }

}  // namespace tracevet::cli
