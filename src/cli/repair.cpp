#include "trace/repair.hpp"

#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "trace/failure.hpp"
#include "trace/input/input.hpp"
#include "util/file.hpp"
#include "util/gzip.hpp"
#include "util/text.hpp"

namespace tracevet::cli {
namespace {

class Repair final : public Command {
 public:
  std::string_view summary() const override {
    return "Write a copy of a broken trace that strict parsers accept";
  }

  void declare(Arguments& arguments) override {
    arguments.text("trace", "TRACE|-", input_, "Is never changed", Arguments::Need::required);
    arguments.text("-o,--output", "FILE", output_, "Is compressed if its name ends in .gz",
                   Arguments::Need::required);
    arguments.count("--examples", "N", examples_,
                    "Locate up to N places for each change; 3 by default");
  }

  ExitStatus run(const Context& context) override {
    std::error_code unrelated;
    if (std::filesystem::equivalent(input_ == "-" ? "/dev/stdin" : input_, output_, unrelated)) {
      throw util::Error("{} is the input, which is never changed; name another file with -o",
                        util::quote(output_));
    }
    context.outputs.require_unused(output_);
    if (output_ == "-")
      throw util::Error("the report goes to standard output; name a file with -o");
    const trace::Limits limits = trace::Limits::parse(context.config.table("limits"));

    model::RepairReport report;
    try {
      report = write_copy(limits);
    } catch (const trace::NotJson& error) {
      throw util::Error("cannot repair {}: {}",
                        input_ == "-" ? "standard input" : util::quote(input_), error.what());
    } catch (...) {
      throw util::Error("{}", trace::explain_failure(input_));
    }
    report.input = input_;
    report.output = output_;
    for (model::Change& change : report.changes)
      change.examples.resize(std::min<std::size_t>(change.examples.size(), examples_));
    context.show(report);
    return ExitStatus::as_expected;
  }

 private:
  model::RepairReport write_copy(const trace::Limits& limits) const {
    Progress progress;
    auto source = trace::open_file(input_, [&](std::uint64_t done, std::uint64_t /*total*/) {
      progress([&] { return fmt::format("{} MB of {}", done / 1'000'000, input_); });
    });
    const util::AtomicFile file(output_);
    std::optional<util::GzipWriter> gzip;
    if (output_.ends_with(".gz")) gzip.emplace();
    model::RepairReport report =
        trace::repair(std::move(source), limits,
                      [&](std::string_view text) { file.write(gzip ? gzip->add(text) : text); });
    if (gzip) file.write(gzip->finish());
    file.commit();
    return report;
  }

  std::string input_;
  std::string output_;
  unsigned examples_ = 3;
};

}  // namespace

std::unique_ptr<Command> repair_command() { return std::make_unique<Repair>(); }

}  // namespace tracevet::cli
