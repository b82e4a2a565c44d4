#include "check/files.hpp"
#include "cli/conclusion.hpp"
#include "cli/progress.hpp"
#include "util/parallel.hpp"
#include "util/shell.hpp"

namespace tracevet::cli {
namespace {

/// Each word may be a list with commas.
std::vector<std::string> rule_globs(const std::vector<std::string>& words) {
  std::vector<std::string> globs = util::split_commas(words);
  check::require_rules(globs);
  return globs;
}

/// Whether it took the other ranks to find.
bool is_about_a_job(const model::Finding& finding) {
  return std::ranges::any_of(check::all_rules(), [&](const check::Rule& rule) {
    return rule.id == finding.rule && rule.check_job != nullptr;
  });
}

bool is_unchecked(const model::TraceReport& trace) {
  return std::ranges::all_of(trace.rules, [](const auto& rule) { return rule.checked == 0; }) &&
         trace.findings.empty();
}

class Check final : public Command {
 public:
  std::string_view summary() const override { return "Check every event of traces"; }
  std::optional<model::Document> shows() const override { return model::CheckReport(); }

  void declare(Arguments& arguments) override {
    arguments.texts("traces", "TRACE|DIR|-", batch_.paths, "Plain, gzip or zstd",
                    Arguments::Need::required);
    arguments.texts("--expect", "SPEC", specs_,
                    "What each trace must show; see `tracevet explain expectation`");
    arguments.flag("--strict", strict_, "Fail on warnings too");
    arguments.texts("--select", "RULES", select_, "Apply only these rules");
    arguments.texts("--ignore", "RULES", ignore_, "Leave these rules out");
    arguments.count("--examples", "N", examples_,
                    "Locate up to N events for each finding; 3 by default");
    arguments.count("--threads", "N", batch_.threads, "One for each core by default");
  }

  ExitStatus run(const Context& context) override {
    const backend::Registry registry(context.config.table("backends"));
    const check::Checker checker(registry, settings(context.config));
    for (const std::string& spec : specs_)
      batch_.expectations.push_back(check::Expectation::parse(spec));
    batch_.on_progress = Progress();

    model::CheckReport report = check::check_files(checker, batch_);
    for (model::TraceReport& trace : report.traces) trace.repeat = repeat_command(context, trace);
    if (specs_.empty() && std::ranges::all_of(report.traces, is_unchecked)) {
      for (const model::TraceReport& trace : std::exchange(report.traces, {}))
        report.refusals.push_back(
            {trace.path, "the chosen rules found no event to check; select others"});
    }
    return conclude(context, std::move(report));
  }

 private:
  check::Settings settings(const config::Table& config) const {
    check::Settings settings = check::Settings::parse(config);
    settings.strict = settings.strict || strict_;
    if (examples_ > 0) settings.examples = examples_;
    if (!select_.empty()) {
      settings.select = rule_globs(select_);
      settings.ignore.clear();
    }
    std::ranges::copy(rule_globs(ignore_), std::back_inserter(settings.ignore));
    const auto is_enabled = [&](const check::Rule& rule) { return settings.enables(rule.id); };
    if (specs_.empty() && std::ranges::none_of(check::all_rules(), is_enabled)) {
      throw util::Error(
          "every rule is ignored, so there is nothing to check; select one, or add --expect");
    }
    return settings;
  }

  std::string repeat_command(const Context& context, const model::TraceReport& trace) const {
    std::vector<std::string> words{context.program, "check"};
    if (!context.config_file.empty()) words.insert(words.end(), {"--config", context.config_file});
    if (strict_) words.emplace_back("--strict");
    for (const std::string& rules : select_) words.insert(words.end(), {"--select", rules});
    for (const std::string& rules : ignore_) words.insert(words.end(), {"--ignore", rules});
    for (const std::string& spec : specs_) words.insert(words.end(), {"--expect", spec});
    const bool needs_all = std::ranges::any_of(trace.findings, is_about_a_job);
    for (const std::string& path : needs_all ? batch_.paths : std::vector{trace.path}) {
      if (path == "-") return "";
      words.push_back(path.starts_with('-') ? "./" + path : path);
    }
    return util::shell_join(words);
  }

  check::Batch batch_{.threads = util::available_cores()};
  std::vector<std::string> specs_;
  std::vector<std::string> select_;
  std::vector<std::string> ignore_;
  bool strict_ = false;
  unsigned examples_ = 0;
};

}  // namespace

std::unique_ptr<Command> check_command() { return std::make_unique<Check>(); }

}  // namespace tracevet::cli
