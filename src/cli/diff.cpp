#include "cli/command.hpp"
#include "diff/comparer.hpp"
#include "util/parallel.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::cli {
namespace {

/// Each word may be a list with commas.
diff::Aspects parse_aspects(const std::vector<std::string>& words) {
  diff::Aspects aspects;
  for (const std::string& name : util::split_commas(words)) {
    aspects.set(util::parse_enum<std::size_t>(model::aspect_names, "aspect", name));
  }
  return aspects;
}

class Diff final : public Command {
 public:
  std::string_view summary() const override {
    return "Compare two traces or two runs by structure, ignoring ids and times";
  }

  void declare(Arguments& arguments) override {
    arguments.text("a", "TRACE|DIR|-", a_, "A trace, or the folder or results file of a run",
                   Arguments::Need::required);
    arguments.text("b", "TRACE|DIR|-", b_, "Another of the same kind", Arguments::Need::required);
    const std::vector<std::string> names(model::aspect_names.begin(), model::aspect_names.end());
    arguments.texts("--select", "ASPECTS", select_, "Only these of " + util::join(names, ", "));
    arguments.texts("--ignore", "ASPECTS", ignore_, "Leave these out");
  }

  std::optional<model::Document> shows() const override { return model::DiffReport(); }

  ExitStatus run(const Context& context) override {
    diff::Options options{.threads = util::available_cores()};
    if (!select_.empty()) options.aspects = parse_aspects(select_);
    options.aspects &= ~parse_aspects(ignore_);

    const backend::Registry registry(context.config.table("backends"));
    const check::Checker checker(registry, check::Settings::parse(context.config));
    const model::DiffReport report = diff::compare_files(checker, a_, b_, options);
    context.show(report);
    return report.differences.empty() ? ExitStatus::as_expected : ExitStatus::wrong;
  }

 private:
  std::string a_;
  std::string b_;
  std::vector<std::string> select_;
  std::vector<std::string> ignore_;
};

}  // namespace

std::unique_ptr<Command> diff_command() { return std::make_unique<Diff>(); }

}  // namespace tracevet::cli
