#include <ranges>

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
    const std::vector<trace::Event> selected = query.events_in(*trace);
    context.outputs.write_pages(
        [&](const Outputs::Sink& sink) { paginate(*trace, selected, sink); }, context.verbose);
    if (trace->has_lost_events()) {
      complain(fmt::format("{} has lost events, so some may be missing; see `tracevet check`",
                           util::quote(path_)));
      return ExitStatus::wrong;
    }
    return selected.empty() ? ExitStatus::wrong : ExitStatus::as_expected;
  }

 private:
  void paginate(const trace::Trace& trace, std::span<const trace::Event> events,
                const Outputs::Sink& sink) const {
    constexpr std::size_t page_size = 1024;
    check::EventLister lister(trace);
    for (std::size_t first = 0; first == 0 || first < events.size(); first += page_size) {
      model::EventReport page{
          .path = path_, .is_first = first == 0, .is_last = first + page_size >= events.size()};
      for (const trace::Event event : events.subspan(first) | std::views::take(page_size))
        page.events.push_back(lister.list(event));
      sink(std::move(page));
    }
  }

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
