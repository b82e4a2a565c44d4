#include "suite/attempt.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "util/text.hpp"

namespace tracevet::suite {

namespace fs = std::filesystem;
using model::Status;
using util::Clock;

namespace {

/// Long enough for a dying rank to be dead.
constexpr std::chrono::milliseconds time_to_die{500};
constexpr std::size_t longest_traceback = 32'000;

}  // namespace

Attempt::Attempt(WorkerLauncher& launcher, Peers* peers, Case what)
    : case_(std::move(what)), peers_(case_.needs.ranks > 1 ? peers : nullptr) {
  const auto new_path = [&] {
    return peers_ == nullptr ? launcher.scratch_path() : peers_->shared_path();
  };
  scratch_ = new_path();
  util::make_folder(scratch_);
  // JSON cannot carry a path that is not UTF-8, but a link to it has a plain name.
  const fs::path folder = new_path();
  fs::create_directory_symlink(fs::absolute(case_.folder), folder);

  for (int rank = 0; rank < case_.needs.ranks; ++rank) {
    ranks_.emplace_back(start(launcher, rank, folder), case_.folder / log_of(rank),
                        case_.needs.time_limit);
  }
}

Attempt::~Attempt() {
  ranks_.clear();
  util::remove_scratch(scratch_);
}

std::unique_ptr<Worker> Attempt::start(WorkerLauncher& launcher, std::size_t rank,
                                       const fs::path& folder) const {
  const backend::TorchSettings& torch = *case_.profile->torch;
  const Order order{.request = {{"action", "run"},
                                {"scenario", case_.scenario.name},
                                {"file", case_.scenario.file},
                                {"backend", describe_backend(*case_.profile)},
                                {"folder", folder},
                                {"scratch", scratch_},
                                {"rank", rank},
                                {"world_size", case_.needs.ranks}},
                    .environment = torch.environment,
                    .log = folder / log_of(rank),
                    .how = torch.fork && !case_.needs.fresh ? Start::forked : Start::fresh};
  if (peers_ == nullptr)
    return launcher.start(order.request, order.environment, order.log, order.how);
  return rank == 0 ? start_as(peers_->launch(), launcher, order)
                   : peers_->start(static_cast<int>(rank), order);
}

Clock::time_point Attempt::next_poll() const {
  Clock::time_point soonest = patience_.value_or(Clock::time_point::max());
  for (const Watchdog& rank : ranks_) soonest = std::min(soonest, rank.next_poll());
  return peers_ == nullptr ? soonest : std::min(soonest, Clock::now() + Peers::poll_interval);
}

std::optional<Record> Attempt::poll() {
  const bool have_all_ended =
      std::ranges::count_if(ranks_, &Watchdog::has_ended) == std::ssize(ranks_);
  std::optional<model::Outcome> failure = first_failure();
  if (!failure) return have_all_ended ? std::optional(record({})) : std::nullopt;

  // A rank may have raised only because another is dying.
  if (!patience_) patience_ = Clock::now() + time_to_die;
  const bool has_raised = failure->status == Status::fail || failure->status == Status::broken;
  if (has_raised && !have_all_ended && Clock::now() < *patience_) return std::nullopt;
  return record(std::move(*failure));
}

/// When one rank ends early its peers raise, and the first is the news.
std::optional<model::Outcome> Attempt::first_failure() {
  std::optional<std::size_t> first;
  double earliest = std::numeric_limits<double>::infinity();
  for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
    if (!ranks_[rank].has_ended()) continue;
    const Json reply = ranks_[rank].reply().value_or(Json::object());
    if (ranks_[rank].has_succeeded() && reply.value("outcome", "") == "done") continue;
    // A rank that died has no reply, and so comes before all that raised.
    const double ended = ranks_[rank].has_timed_out() ? std::numeric_limits<double>::max()
                                                      : reply.value("ended", 0.0);
    if (ended < earliest) {
      earliest = ended;
      first = rank;
    }
  }
  return first ? std::optional(failure_of(*first)) : std::nullopt;
}

model::Outcome Attempt::failure_of(std::size_t rank) const {
  const Watchdog& worker = ranks_[rank];
  if (worker.has_timed_out()) return worker.timeout(name_of(rank));
  const Json reply = worker.reply().value_or(Json::object());
  const std::string ending = reply.value("outcome", "");
  model::Failure failure = failure_in(reply);
  if (ending == "unsupported") return {.status = Status::unsupported, .reason = failure.message};
  if (ending != "broken" && ending != "failed")
    return worker.crash(name_of(rank),
                        reply.empty() ? Watchdog::When::midway : Watchdog::When::at_exit);

  if (ranks_.size() > 1) failure.message = name_of(rank) + ": " + failure.message;
  auto outcome = model::Outcome::of(ending == "broken" ? Status::broken : Status::fail, failure);
  outcome.detail = util::shorten(reply.value("traceback", ""), longest_traceback);
  return outcome;
}

Record Attempt::record(model::Outcome ending) const {
  ending.duration = std::chrono::nanoseconds(Clock::now() - started_).count();
  Record record{case_.profile->name, case_.scenario.name, ending};
  // Excusing a failure must not hide another. But one rank's traces alone would add false ones.
  if (ending.status != Status::pass && (ending.status != Status::fail || ranks_.size() > 1))
    return record;
  for (const Watchdog& rank : ranks_) {
    const Json reply = rank.reply().value_or(Json::object());
    for (const Json& trace : reply.at("traces"))
      record.traces.push_back(RecordedTrace::of(text_of(trace), case_.folder));
  }
  return record;
}

std::string Attempt::name_of(std::size_t rank) const {
  return ranks_.size() == 1 ? "the worker" : fmt::format("rank {}", rank);
}

std::string Attempt::log_of(std::size_t rank) const {
  return case_.needs.ranks == 1 ? "worker.log" : fmt::format("worker-rank{}.log", rank);
}

}  // namespace tracevet::suite
