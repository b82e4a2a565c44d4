#include "check/settings.hpp"
#include "cli/command.hpp"
#include "suite/known/draft.hpp"
#include "suite/out_folder.hpp"
#include "suite/saved_run.hpp"
#include "util/terminal.hpp"
#include "util/text.hpp"

namespace tracevet::cli {
namespace {

void tell(const std::string& message) { util::print(util::Stream::err, message + '\n'); }

/// The failures that no new entry can mend.
void tell_of_entries_to_change(const model::RunReport& run,
                               std::span<const suite::KnownEntry> drafts) {
  for (const model::Result& result : run.results) {
    const bool is_drafted =
        std::ranges::count(drafts, result.scenario, &suite::KnownEntry::test) > 0;
    const std::string title = util::printable(result.title());
    if (result.status() == model::Status::unexpected_pass) {
      tell(title + " passed: remove or narrow its entry");
    } else if (result.status() == model::Status::flaky && result.fails() && !is_drafted) {
      tell(title + R"( was flaky: its entry needs action = "flaky")");
    }
  }
  for (const model::Notice& notice : run.notices) {
    if (notice.severity == model::Severity::error) tell(util::printable(notice.message));
  }
}

class Known final : public Command {
 public:
  std::string_view summary() const override {
    return "Write the known failures that would excuse the last run";
  }

  void declare(Arguments& arguments) override {
    arguments.text("run", "RUN", run_,
                   fmt::format("A run's --out, or its JSON results; {} by default", run_));
    arguments.text("-o,--output", "FILE", output_, "A new file, in place of standard output");
    arguments.flag("--strict", strict_, "Excuse warnings too");
  }

  ExitStatus run(const Context& context) override {
    if (context.format != "text")
      throw util::Error("`tracevet known` writes only TOML; leave out --format");
    if (!output_.empty() && std::filesystem::exists(std::filesystem::symlink_status(output_))) {
      throw util::Error("{0} exists, and is never changed; add to it with `tracevet known >> {0}`",
                        util::quote(output_));
    }
    const model::RunReport run = suite::read_single_run(suite::results_file_of(run_));
    const bool is_strict = strict_ || check::Settings::parse(context.config).strict;
    const std::vector<suite::KnownEntry> drafts = suite::draft_entries(
        run, all_known(context), is_strict ? model::Severity::warning : model::Severity::error);

    // A line end comes first, for a file that lacks its last one.
    std::string text;
    for (const suite::KnownEntry& draft : drafts) text += '\n' + draft.to_toml();
    if (output_.empty()) {
      util::print_verbatim(util::Stream::out, text);
    } else {
      util::write_verbatim(output_, text);
    }
    tell(drafts.empty() ? "no failure of that run needs a new entry"
                        : util::count_of(drafts.size(), "entry") +
                              " for tracevet.toml; give each its real reason");
    tell_of_entries_to_change(run, drafts);
    return ExitStatus::as_expected;
  }

 private:
  static suite::KnownFailures all_known(const Context& context) {
    auto known = suite::KnownFailures::load(context.config, suite::Tests::scenarios);
    std::ranges::copy(suite::KnownFailures::load(context.config, suite::Tests::pytest).entries,
                      std::back_inserter(known.entries));
    return known;
  }

  std::string run_{suite::OutFolder::default_path};
  std::string output_;
  bool strict_ = false;
};

}  // namespace

std::unique_ptr<Command> known_command() { return std::make_unique<Known>(); }

}  // namespace tracevet::cli
