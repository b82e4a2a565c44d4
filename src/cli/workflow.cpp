#include "ci/workflow/workflow.hpp"

#include <algorithm>

#include "ci/workflow/script.hpp"
#include "cli/command.hpp"
#include "util/file.hpp"
#include "util/shell.hpp"
#include "util/terminal.hpp"
#include "util/text.hpp"

namespace tracevet::cli {
namespace {

namespace fs = std::filesystem;

/// How the file differs from the text, whatever its line ends; empty if it does not.
std::string staleness(const std::string& path, std::string_view text) {
  std::error_code unknown;
  if (!fs::exists(path, unknown)) return fmt::format("{} does not exist", util::quote(path));
  const std::string committed = util::read_text(path);
  const auto old_lines = util::lines_of(committed);
  const auto new_lines = util::lines_of(text);
  const auto [old_line, new_line] = std::ranges::mismatch(old_lines, new_lines);
  if (old_line == old_lines.end() && new_line == new_lines.end()) return {};
  return fmt::format("{} is out of date from line {}", util::quote(path),
                     old_line - old_lines.begin() + 1);
}

void require_generated(const std::string& path) {
  std::error_code unknown;
  if (!fs::is_regular_file(path, unknown)) return;
  const std::string text = util::read_text(path);
  util::release_input(path);
  if (util::trim(text).empty() || ci::is_generated_workflow(text)) return;
  throw util::Error(
      "{} is in the way, and tracevet did not generate it; delete it, or name another file after "
      "-o",
      util::quote(path));
}

class Workflow final : public Command {
 public:
  std::string_view summary() const override { return "Generate the GitHub Actions workflow"; }

  void declare(Arguments& arguments) override {
    arguments.text("-o,--output", "FILE", output_,
                   "Write it here, or with --check compare with this");
    arguments.flag("--check", check_,
                   "Write nothing, and fail if the committed workflow is out of date");
  }

  ExitStatus run(const Context& context) override {
    if (context.format != "text")
      throw util::Error("a workflow is always YAML; leave --format out");
    const auto pipeline = ci::Pipeline::parse(context.config, context.config_file);
    const std::string text = ci::generate_workflow(pipeline);
    if (output_ == "-") output_.clear();
    if (check_) return check(pipeline, text);
    if (output_.empty()) {
      util::print_verbatim(util::Stream::out, text);
      return ExitStatus::as_expected;
    }
    if (std::error_code unrelated; fs::equivalent(output_, pipeline.file, unrelated))
      throw util::Error("{} is the configuration; name another file after -o",
                        util::quote(output_));
    require_generated(output_);
    if (const fs::path folder = fs::path(output_).parent_path(); !folder.empty())
      util::make_folder(folder);
    // Afresh, since a .github that has just been made marks the top of the project.
    util::write_verbatim(output_, ci::generate_workflow(pipeline));
    util::print(util::Stream::err, fmt::format("wrote {}\n", util::printable(output_)));
    return ExitStatus::as_expected;
  }

 private:
  ExitStatus check(const ci::Pipeline& pipeline, std::string_view text) const {
    const std::string path =
        output_.empty() ? fs::proximate(ci::project_folder(pipeline) / pipeline.workflow).native()
                        : output_;
    const std::string problem = staleness(path, text);
    if (problem.empty()) {
      util::print(util::Stream::out, fmt::format("{} is up to date\n", util::printable(path)));
      return ExitStatus::as_expected;
    }
    complain(fmt::format("{}; run `{} -o {}`", problem,
                         ci::tracevet_command("workflow", pipeline.file),
                         util::shell_join(std::span(&path, 1))));
    return ExitStatus::wrong;
  }

  std::string output_;
  bool check_ = false;
};

}  // namespace

std::unique_ptr<Command> workflow_command() { return std::make_unique<Workflow>(); }

}  // namespace tracevet::cli
