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

/// Long enough for Python to print its stacks, or for a dying rank to be dead.
constexpr std::chrono::milliseconds last_words{500};
/// An exception's message may hold a whole tensor or trace.
constexpr std::size_t longest_reason = 2'000;
constexpr std::size_t longest_traceback = 32'000;

}  // namespace

Attempt::Attempt(Workshop& workshop, Peers* peers, Case what)
    : case_(std::move(what)), peers_(case_.needs.ranks > 1 ? peers : nullptr) {
  const auto new_path = [&] {
    return peers_ == nullptr ? workshop.scratch_path() : peers_->shared_path();
  };
  scratch_ = new_path();
  util::make_folder(scratch_);
  // JSON cannot carry a path that is not UTF-8, but a link to it has a plain name.
  const fs::path folder = new_path();
  fs::create_directory_symlink(fs::absolute(case_.folder), folder);

  for (int rank = 0; rank < case_.needs.ranks; ++rank)
    ranks_.push_back(start(workshop, rank, folder));
  deadline_ = Clock::now() + case_.needs.time_limit;
}

Attempt::~Attempt() {
  ranks_.clear();
  util::remove_scratch(scratch_);
}

std::unique_ptr<Worker> Attempt::start(Workshop& workshop, std::size_t rank,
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
    return workshop.start(order.request, order.environment, order.log, order.how);
  return rank == 0 ? start_as(peers_->launch(), workshop, order)
                   : peers_->start(static_cast<int>(rank), order);
}

Clock::time_point Attempt::next_poll() const {
  return peers_ == nullptr ? deadline_ : std::min(deadline_, Clock::now() + Peers::poll_interval);
}

std::optional<Record> Attempt::poll() {
  const bool is_late = Clock::now() >= deadline_;
  if (stuck_rank_) return is_late ? std::optional(time_out(*stuck_rank_)) : std::nullopt;

  const std::optional<std::size_t> running = first_running();
  if (std::optional<Record> failure = first_failure()) {
    // A rank may have raised only because another is dying.
    if (!running || is_late || failure->ending == Status::crash ||
        failure->ending == Status::unsupported)
      return failure;
    if (!std::exchange(has_failed_, true)) deadline_ = Clock::now() + last_words;
    return std::nullopt;
  }
  if (!running) return success();
  if (is_late) {
    stuck_rank_ = running;
    for (const auto& rank : ranks_) rank->ask_for_stacks();
    deadline_ = Clock::now() + last_words;
  }
  return std::nullopt;
}

/// When one rank ends early its peers raise, and the first is the news.
std::optional<Record> Attempt::first_failure() {
  std::optional<Record> first;
  double earliest = std::numeric_limits<double>::infinity();
  for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
    const std::optional<util::Exit> exit = ranks_[rank]->poll();
    if (!exit) continue;
    const Json reply = ranks_[rank]->reply().value_or(Json::object());
    if (exit->succeeded() && reply.value("outcome", "") == "done") continue;
    // A rank that died has no reply, and so comes before all that raised.
    if (const double ended = reply.value("ended", 0.0); ended < earliest) {
      earliest = ended;
      first = failure_of(rank, *exit);
    }
  }
  return first;
}

std::optional<std::size_t> Attempt::first_running() {
  for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
    if (!ranks_[rank]->poll()) return rank;
  }
  return std::nullopt;
}

Record Attempt::time_out(std::size_t rank) const {
  Record result = record(Status::timeout);
  result.reason =
      fmt::format("{} was still running after {} s", name_of(rank), case_.needs.time_limit.count());
  result.detail = log_tail(case_.folder / log_of(rank));
  return result;
}

Record Attempt::record(Status ending) const {
  return {.backend = case_.profile->name,
          .scenario = case_.scenario.name,
          .ending = ending,
          .duration = std::chrono::nanoseconds(util::Clock::now() - started_).count()};
}

Record Attempt::failure_of(std::size_t rank, util::Exit exit) const {
  const Json reply = ranks_[rank]->reply().value_or(Json::object());
  const std::map<std::string, Status> endings{
      {"unsupported", Status::unsupported}, {"broken", Status::broken}, {"failed", Status::fail}};
  const auto ending = endings.find(reply.value("outcome", ""));
  if (ending == endings.end()) {
    Record result = record(Status::crash);
    result.reason = fmt::format("{} {}{}", name_of(rank), exit.describe(),
                                reply.empty() ? "" : " while shutting down");
    result.detail = log_tail(case_.folder / log_of(rank));
    return result;
  }
  Record result = record(ending->second);
  const bool names_rank = ranks_.size() > 1 && result.ending != Status::unsupported;
  result.reason = (names_rank ? name_of(rank) + ": " : "") +
                  util::shorten(reply.value("reason", ""), longest_reason);
  result.detail = util::shorten(reply.value("traceback", ""), longest_traceback);
  // Or excusing this failure would hide any other. One rank's traces alone would add false ones.
  if (result.ending == Status::fail && ranks_.size() == 1) add_traces(result);
  return result;
}

Record Attempt::success() const {
  Record result = record(Status::pass);
  add_traces(result);
  return result;
}

void Attempt::add_traces(Record& result) const {
  for (const auto& rank : ranks_) {
    const Json reply = rank->reply().value_or(Json::object());
    for (const Json& trace : reply.at("traces")) {
      const std::string file = trace.at("file");
      std::error_code unknown;
      result.traces.push_back({file, trace.at("expect"), fs::exists(case_.folder / file, unknown)});
    }
  }
}

std::string Attempt::name_of(std::size_t rank) const {
  return ranks_.size() == 1 ? "the worker" : fmt::format("rank {}", rank);
}

std::string Attempt::log_of(std::size_t rank) const {
  return case_.needs.ranks == 1 ? "worker.log" : fmt::format("worker-rank{}.log", rank);
}

}  // namespace tracevet::suite
