#include "check/expect/judge.hpp"
#include "cli/command.hpp"
#include "reduce/reducer.hpp"
#include "trace/failure.hpp"
#include "util/file.hpp"
#include "util/parallel.hpp"
#include "util/shell.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::cli {
namespace {

/// Takes "RULE" or "RULE/CODE", either of which may be a glob.
void choose_failures(const std::string& name, reduce::Request& request) {
  const std::string rule = name.substr(0, name.find('/'));
  check::require_rules({rule});
  request.settings.select.push_back(rule);
  request.failures.push_back(rule == name ? name + "/*" : name);

  std::vector<std::string> codes;
  for (const check::Rule& each : check::all_rules()) {
    for (const check::Code& code : each.codes)
      codes.push_back(fmt::format("{}/{}", each.id, code.id));
  }
  const auto is_named = [&](const std::string& code) {
    return util::glob_matches(request.failures.back(), code);
  };
  if (std::ranges::any_of(codes, is_named)) return;
  const std::vector<std::string_view> choices(codes.begin(), codes.end());
  throw util::Error("{}", util::unknown_name("code", name, choices));
}

class Reduce final : public Command {
 public:
  std::string_view summary() const override {
    return "Write a small, anonymous trace with the same failure, for a bug report";
  }
  std::optional<model::Document> shows() const override { return model::ReductionReport(); }

  void declare(Arguments& arguments) override {
    arguments.text("trace", "TRACE|-", input_, "Is never changed", Arguments::Need::required);
    arguments.text("-o,--output", "FILE", output_, "Is compressed if its name ends in .gz",
                   Arguments::Need::required);
    arguments.texts("--select", "RULES", select_,
                    "Keep the worst finding of these, each RULE or RULE/CODE; by default the first "
                    "error is kept");
    arguments.texts("--expect", "SPEC", specs_, "Keep the miss of this expectation");
    arguments.flag("--keep-names", keeps_names_, "Keep all names and args, private or not");
  }

  ExitStatus run(const Context& context) override {
    context.outputs.require_unused(output_);
    if (output_ == "-")
      throw util::Error("the report goes to standard output; name a file with -o");
    util::hold_as_input(input_);
    const util::AtomicFile file(output_);
    const backend::Registry registry(context.config.table("backends"));
    const reduce::Request wanted = request(context.config);

    reduce::Reduction reduction;
    try {
      reduction = reduce::reduce(registry, wanted);
    } catch (...) {
      throw util::Error("{}", trace::explain_failure(input_));
    }
    file.write(reduction.bytes);
    file.commit();
    context.show(completed(std::move(reduction.report), wanted.settings, context));
    return ExitStatus::as_expected;
  }

 private:
  reduce::Request request(const config::Table& config) const {
    reduce::Request request{.path = input_,
                            .settings = check::Settings::parse(config),
                            .keeps_names = keeps_names_,
                            .compresses = output_.ends_with(".gz"),
                            .threads = util::available_cores()};
    if (!select_.empty() || !specs_.empty()) {
      request.settings.select.clear();
      request.settings.ignore = select_.empty() ? util::Globs{"*"} : util::Globs();
    }
    for (const std::string& name : util::split_commas(select_)) choose_failures(name, request);
    for (const std::string& spec : specs_)
      request.expectations.push_back(check::Expectation::parse(spec));
    return request;
  }

  model::ReductionReport completed(model::ReductionReport report, const check::Settings& settings,
                                   const Context& context) const {
    model::Finding& finding = report.finding;
    finding.path = report.output = std::filesystem::path(output_).filename();
    report.versions["tracevet"] = context.version;

    std::vector<std::string> words{"tracevet", "check"};
    if (finding.severity == model::Severity::warning) words.emplace_back("--strict");
    if (finding.rule == check::expectation_id) {
      words.insert(words.end(), {"--expect", finding.expectation});
      if (report.anonymous) report.notes.emplace_back("the expectation is shown as you wrote it");
    } else if (!settings.select.empty() || !settings.ignore.empty()) {
      words.insert(words.end(), {"--select", finding.rule});
    }
    words.push_back(report.output.starts_with('-') ? "./" + report.output : report.output);
    report.repeat = util::shell_join(words);

    const bool has_own_profile = context.config.table("backends").has(report.backend);
    if (has_own_profile && report.anonymous) report.backend = "custom";
    if (has_own_profile || settings.rules.contains(finding.rule))
      report.notes.emplace_back("the command needs the settings that this was run with");
    return report;
  }

  std::string input_;
  std::string output_;
  std::vector<std::string> select_;
  std::vector<std::string> specs_;
  bool keeps_names_ = false;
};

}  // namespace

std::unique_ptr<Command> reduce_command() { return std::make_unique<Reduce>(); }

}  // namespace tracevet::cli
