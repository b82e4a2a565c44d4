#include <filesystem>

#include "check/checker.hpp"
#include "cli/command.hpp"
#include "report/text.hpp"
#include "suite/runner.hpp"

namespace tracevet::cli {
namespace {

constexpr std::string_view default_out = "tracevet-out";

/// pip installs the binary beside the interpreter that it ran in.
std::string default_python() {
  std::error_code unknown;
  const auto folder = std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path();
  for (const char* name : {"python", "python3"}) {
    if (!unknown && std::filesystem::exists(folder / name)) return folder / name;
  }
  return "python3";
}

void show_result(const model::Result& result, std::size_t done, std::size_t total) {
  // A terminal has the status line, and gets the whole table at the end.
  if (util::is_terminal(util::Stream::err) && !result.fails()) return;
  util::show_status("");
  const std::string line = report::result_line(result, util::Palette::of(util::Stream::err));
  util::print(util::Stream::err,
              fmt::format("[{:>{}}/{}] {}\n", done, std::to_string(total).size(), total, line));
}

class Run final : public Command {
 public:
  std::string_view summary() const override {
    return "Run workloads with known answers, and check their traces";
  }
  std::optional<model::Document> shows() const override { return model::RunReport(); }

  void declare(Arguments& arguments) override {
    arguments.texts("scenarios", "SCENARIO", options_.scenarios, "Names or globs; all by default");
    arguments.texts("--backend", "NAME", options_.backends, "All that are there by default");
    arguments.text("--python", "PATH", python_,
                   "The Python whose PyTorch is tested; tracevet's own by default");
    arguments.text("--out", "DIR", options_.out,
                   fmt::format("Takes traces, logs and results; {} by default", default_out));
    arguments.text("--inject", "FAULT", options_.fault,
                   "Make the tracer misbehave; see `tracevet list faults`");
    arguments.count("--timeout", "SECONDS", timeout_, "In place of each scenario's own limit");
    arguments.flag("--strict", strict_, "Fail on warnings too");
  }

  Outcome run(const Context& context) override {
    const backend::Registry registry(context.config.table("backends"));
    check::Settings settings = check::Settings::parse(context.config);
    settings.strict = settings.strict || strict_;

    options_.python = python_.empty() ? default_python() : python_;
    if (timeout_ > 0) options_.time_limit = std::chrono::seconds(timeout_);
    options_.repeat = repeat_command(context);
    options_.on_activity = util::show_status;
    options_.on_result = show_result;

    const model::RunReport report =
        suite::run_suite(registry, check::Checker(registry, settings), options_);
    context.show(report);
    return report.fails() ? Outcome::wrong : Outcome::as_expected;
  }

 private:
  std::vector<std::string> repeat_command(const Context& context) const {
    std::vector<std::string> words{context.program, "run"};
    const auto add = [&](const char* option, const std::string& value) {
      if (!value.empty()) words.insert(words.end(), {option, value});
    };
    add("--config", context.config_file);
    add("--python", python_);
    add("--inject", options_.fault);
    add("--timeout", timeout_ > 0 ? std::to_string(timeout_) : "");
    if (strict_) words.emplace_back("--strict");
    return words;
  }

  suite::RunOptions options_{.out = std::string(default_out)};
  std::string python_;
  unsigned timeout_ = 0;
  bool strict_ = false;
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<Run>(); }

}  // namespace tracevet::cli
