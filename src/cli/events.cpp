#include "check/expect/query.hpp"
#include "cli/command.hpp"
#include "trace/args.hpp"
#include "trace/failure.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace tracevet::cli {
namespace {

class Events final : public Command {
 public:
  std::string_view summary() const override {
    return "List the events of a trace that a selection matches";
  }

  void declare(Arguments& arguments) override {
    arguments.text("trace", "TRACE|-", path_, "Plain, gzip or zstd", Arguments::Need::required);
    arguments.text("selection", "SPEC", selection_,
                   "Such as 'kernel class=gemm dur>1ms'; see `tracevet explain expectation`",
                   Arguments::Need::required);
  }

  std::optional<model::Document> shows() const override { return model::EventReport(); }

  ExitStatus run(const Context& context) override {
    const check::Query query(selection_);
    const backend::Registry registry(context.config.table("backends"));
    const auto trace = read(registry, trace::Limits::parse(context.config.table("limits")));
    const model::Document report = model::EventReport{path_, query.events_in(*trace)};
    context.show(report);
    if (trace->has_lost_events()) {
      complain(fmt::format("{} has lost events, so some may be missing; see `tracevet check`",
                           util::quote(path_)));
      return ExitStatus::wrong;
    }
    return std::get<model::EventReport>(report).events.empty() ? ExitStatus::wrong
                                                               : ExitStatus::as_expected;
  }

 private:
  std::unique_ptr<trace::Trace> read(const backend::Registry& registry,
                                     const trace::Limits& limits) const {
    trace::ReadOptions options = trace::with_every_arg(util::available_cores());
    options.limits = limits;
    try {
      return std::make_unique<trace::Trace>(trace::open_file(path_), registry, options);
    } catch (...) {
      throw util::Error("{}", trace::explain_failure(path_));
    }
  }

  std::string path_;
  std::string selection_;
};

}  // namespace

std::unique_ptr<Command> events_command() { return std::make_unique<Events>(); }

}  // namespace tracevet::cli
