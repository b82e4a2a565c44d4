#include "suite/attempt.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tracevet::suite {

using model::Status;

Attempt::Attempt(Workshop& workshop, Case what)
    : case_(std::move(what)),
      scratch_(workshop.scratch_path()),
      deadline_(started_ + case_.needs.time_limit) {
  util::make_folder(scratch_);
  // JSON cannot carry a path that is not UTF-8, but a link to it has a plain name.
  const std::filesystem::path folder = workshop.scratch_path();
  std::filesystem::create_directory_symlink(std::filesystem::absolute(case_.folder), folder);

  for (int rank = 0; rank < case_.needs.ranks; ++rank) {
    const Json request{{"action", "run"},
                       {"scenario", case_.scenario},
                       {"backend", describe_backend(*case_.profile)},
                       {"folder", folder},
                       {"scratch", scratch_},
                       {"rank", rank},
                       {"world_size", case_.needs.ranks}};
    const std::string log =
        case_.needs.ranks == 1 ? "worker.log" : fmt::format("worker-rank{}.log", rank);
    ranks_.push_back(workshop.start(request, case_.environment, case_.folder / log));
  }
}

Attempt::~Attempt() {
  ranks_.clear();
  std::error_code ignored;
  std::filesystem::remove_all(scratch_, ignored);
}

std::optional<Record> Attempt::poll() {
  if (stuck_rank_) return time_out();
  std::optional<Record> failure;
  std::optional<std::size_t> running;
  for (std::size_t rank = ranks_.size(); rank-- > 0;) {
    const std::optional<util::Exit> exit = ranks_[rank]->process().poll();
    if (!exit) {
      running = rank;
    } else if (const auto reply = ranks_[rank]->reply();
               !exit->succeeded() || !reply || reply->value("outcome", "") != "done") {
      // When one rank dies its peers raise, and the death is the news.
      if (!failure || failure->ending != Status::crash) failure = failure_of(rank, *exit);
    }
  }
  if (failure) return failure;
  if (!running) return success();
  if (util::Clock::now() < deadline_) return std::nullopt;

  // Python prints its stacks on this signal, which takes a moment.
  stuck_rank_ = running;
  for (const auto& rank : ranks_) rank->process().send(SIGUSR1);
  deadline_ = util::Clock::now() + std::chrono::milliseconds(300);
  return std::nullopt;
}

std::optional<Record> Attempt::time_out() {
  if (util::Clock::now() < deadline_) return std::nullopt;
  const std::size_t rank = stuck_rank_.value_or(0);
  Record result = record(Status::timeout);
  result.reason =
      fmt::format("{} was still running after {} s", name_of(rank), case_.needs.time_limit.count());
  result.detail = ranks_[rank]->log_tail();
  return result;
}

Record Attempt::record(Status ending) const {
  return {.backend = case_.profile->name,
          .scenario = case_.scenario,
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
    result.detail = ranks_[rank]->log_tail();
    return result;
  }
  Record result = record(ending->second);
  const bool names_rank = ranks_.size() > 1 && result.ending != Status::unsupported;
  result.reason = (names_rank ? name_of(rank) + ": " : "") + reply.value("reason", "");
  result.detail = reply.value("traceback", "");
  return result;
}

Record Attempt::success() const {
  Record result = record(Status::pass);
  for (const auto& rank : ranks_) {
    const Json reply = rank->reply().value_or(Json::object());
    for (const Json& trace : reply.at("traces"))
      result.traces.push_back({trace.at("file"), trace.at("expect")});
  }
  return result;
}

std::string Attempt::name_of(std::size_t rank) const {
  return ranks_.size() == 1 ? "the worker" : fmt::format("rank {}", rank);
}

}  // namespace tracevet::suite
