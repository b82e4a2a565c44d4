#include "trace/kernels.hpp"

#include "cli/command.hpp"
#include "trace/failure.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace tracevet::cli {
namespace {

class Kernels final : public Command {
 public:
  std::string_view summary() const override {
    return "Show a trace's kernels with their class, count and time";
  }

  void declare(Arguments& arguments) override {
    arguments.text("trace", "TRACE|-", trace_, "Plain, gzip or zstd");
    arguments.text("--names", "FILE|-", names_,
                   "Classify a list of names, one on each line, instead");
  }

  ExitStatus run(const Context& context) override {
    if (trace_.empty() == names_.empty())
      throw util::Error("name either a trace or, with --names, a list of kernels");
    const backend::Registry registry(context.config.table("backends"));
    if (trace_.empty()) {
      context.show(classify_names(registry.classifier()));
      return ExitStatus::as_expected;
    }

    const auto trace = read(registry, trace::Limits::parse(context.config.table("limits")));
    context.show(summarise_kernels(*trace));
    if (!trace->has_lost_events() && trace->size() > 0) return ExitStatus::as_expected;
    complain(fmt::format(
        "{} is empty or has lost events, so kernels may be missing; see `tracevet check`",
        util::quote(trace_)));
    return ExitStatus::wrong;
  }

 private:
  std::unique_ptr<trace::Trace> read(const backend::Registry& registry,
                                     const trace::Limits& limits) const {
    try {
      return std::make_unique<trace::Trace>(
          trace::open_file(trace_), registry,
          trace::ReadOptions{.limits = limits, .threads = util::available_cores()});
    } catch (...) {
      throw util::Error("{}", trace::explain_failure(trace_));
    }
  }

  model::KernelReport classify_names(const backend::KernelClassifier& classifier) const {
    trace::Input input(trace::open_file(names_));
    std::string text;
    std::array<char, 16384> block{};
    while (const std::size_t count = input.read(block)) text.append(block.data(), count);

    model::KernelReport report;
    for (const std::string_view line : util::lines_of(text)) {
      const std::string_view name = util::trim(line);
      if (!name.empty())
        report.kernels.push_back(
            {std::string(name), std::string(name_of(classifier.classify(name)))});
    }
    if (report.kernels.empty())
      throw util::Error("{} has no names; put one on each line", util::quote(names_));
    return report;
  }

  std::string trace_;
  std::string names_;
};

}  // namespace

std::unique_ptr<Command> kernels_command() { return std::make_unique<Kernels>(); }

}  // namespace tracevet::cli
