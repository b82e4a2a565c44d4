#include "suite/trial.hpp"

namespace tracevet::suite {

Trial::Trial(const Means& means, Case what, Ruling ruling, std::string_view why_skip)
    : means_(means), case_(std::move(what)), ruling_(std::move(ruling)) {
  if (!case_.obstacle.empty()) {
    forgo(model::Status::unsupported, case_.obstacle);
  } else if (const auto excuse = ruling_.skip()) {
    forgo(model::Status::skip, excuse->reason);
  } else if (!why_skip.empty()) {
    forgo(model::Status::skip, std::string(why_skip));
  } else {
    begin_attempt();
  }
}

util::Clock::time_point Trial::next_poll() const {
  return attempt_ ? attempt_->next_poll() : util::Clock::now();
}

std::optional<model::Result> Trial::poll(std::vector<model::Notice>& notices) {
  if (attempt_) {
    const std::optional<Record> record = attempt_->poll();
    if (!record) return std::nullopt;
    attempt_.reset();
    judge(*record);
    if (means_.retries && ruling_.wants_retry(tries_)) {
      begin_attempt();
      return std::nullopt;
    }
  }
  return ruling_.settle(tries_, notices);
}

void Trial::begin_attempt() {
  Case what = case_;
  what.folder = folder_of_try(case_.folder, tries_.size());
  util::make_folder(what.folder);
  attempt_ = std::make_unique<Attempt>(means_.workshop, means_.peers, std::move(what));
}

void Trial::judge(const Record& record) {
  const std::filesystem::path folder = folder_of_try(case_.folder, tries_.size());
  record.save(folder);
  tries_.push_back(judge_record(record, folder, means_.checker));
}

void Trial::forgo(model::Status status, std::string reason) {
  judge({.backend = case_.profile->name,
         .scenario = case_.scenario.name,
         .ending = status,
         .reason = std::move(reason)});
}

}  // namespace tracevet::suite
