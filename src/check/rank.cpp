#include "check/rank.hpp"

#include <algorithm>
#include <filesystem>

#include "check/recording.hpp"
#include "util/sort.hpp"
#include "util/text.hpp"

namespace tracevet::check {
namespace {

using Source = Sequence::Source;

/// Not sends and receives, which are between two ranks, nor what merely waits for another call.
bool involves_all(std::string_view name) {
  return std::ranges::none_of(
      std::array{"send", "recv", "wait", "init", "coalesced", "split"},
      [&](const char* word) { return name.find(word) != std::string_view::npos; });
}

std::optional<Source> source_of(const trace::Label& label) {
  if (label.kind == Kind::op && label.name == collective_record) return Source::records;
  if (!involves_all(label.name)) return std::nullopt;
  if (label.kind == Kind::op && label.name.starts_with("c10d::")) return Source::operators;
  // Not gloo's, which its worker threads write in any order.
  if (label.kind == Kind::annotation && util::glob_matches("?ccl:*", label.name)) {
    return Source::annotations;
  }
  return std::nullopt;
}

class CollectiveReader {
 public:
  explicit CollectiveReader(const Trace& trace) : trace_(trace) {
    for (const Event event : trace.of(Kind::annotation)) {
      if (step_number(event)) steps_.push_back(event);
    }
    util::sort_by(steps_, [](Event step) { return step.start(); });
  }

  void read_into(Rank& rank) const {
    for (const Event step : steps_) rank.steps.insert(step_number(step).value_or(0));
    for (const auto& [source, event] : collectives()) {
      std::string signature =
          source == Source::records ? signature_of(event) : std::string(event.name());
      if (signature.empty()) continue;
      std::string group = event.arg(group_).text();
      // PyTorch names its default group "0".
      const bool is_worldwide =
          group.empty() ? rank.world_size && event.arg(group_size_).integer() == rank.world_size
                        : group == "0";
      rank.collectives[{source, std::move(group), is_worldwide}].push_back(
          {std::move(signature), step_of(event), event.place(), whereabouts(event)});
    }
    // Records that name their groups say all that the other sources do, and more.
    if (std::ranges::any_of(rank.collectives,
                            [](const auto& entry) { return !entry.first.group.empty(); })) {
      std::erase_if(rank.collectives, [](const auto& entry) { return entry.first.group.empty(); });
    }
  }

 private:
  std::vector<std::pair<Source, Event>> collectives() const {
    std::vector<std::optional<Source>> sources(trace_.labels().size());
    std::ranges::transform(trace_.labels(), sources.begin(), source_of);
    std::vector<std::pair<Source, Event>> found;
    for (const Kind kind : {Kind::op, Kind::annotation}) {
      for (const Event event : trace_.of(kind)) {
        if (const auto source = sources[event.label_id()]) found.emplace_back(*source, event);
      }
    }
    util::sort_by(found, [](const auto& entry) {
      return std::pair(entry.second.start(), entry.second.external_id());
    });
    return found;
  }

  std::string signature_of(Event record) const {
    const std::string name = record.arg(name_).text();
    if (!involves_all(name)) return "";
    // Other collectives may carry a different amount on each rank.
    const bool is_even = name == "allreduce" || name == "broadcast";
    return is_even && record.arg(size_)
               ? fmt::format("{} of {} elements", name, record.arg(size_).text())
               : name;
  }

  std::optional<std::int64_t> step_of(Event event) const {
    const auto next = std::ranges::upper_bound(steps_, event.start(), {}, &Event::start);
    return next == steps_.begin() ? std::nullopt : step_number(next[-1]);
  }

  const Trace& trace_;
  trace::ArgKey name_ = trace_.key("Collective name");
  trace::ArgKey size_ = trace_.key("In msg nelems");
  trace::ArgKey group_ = trace_.key("Process Group Name");
  trace::ArgKey group_size_ = trace_.key("Group size");
  std::vector<Event> steps_;
};

/// Rival runs and later cycles are told apart by time and steps, since a trace names no job.
class JobFinder {
 public:
  explicit JobFinder(std::span<const Rank> ranks) : ranks_(ranks) {}

  void add(std::size_t index) {
    const Rank& rank = ranks_[index];
    // A vacant place in a job is better than one that would make it a second copy of its rank.
    auto job = std::ranges::find_if(jobs.rbegin(), jobs.rend(),
                                    [&](const auto& members) { return has_place(members, rank); });
    if (job == jobs.rend()) {
      job = std::ranges::find_if(jobs.rbegin(), jobs.rend(),
                                 [&](const auto& members) { return coincides(members, rank); });
    }
    (job == jobs.rend() ? jobs.emplace_back() : *job).push_back(index);
  }

  std::vector<std::vector<std::size_t>> jobs;

 private:
  static bool share_steps(const Rank& one, const Rank& other) {
    return one.steps.empty() || other.steps.empty() ||
           std::ranges::any_of(one.steps,
                               [&](std::int64_t step) { return other.steps.contains(step); });
  }

  bool has_place(const std::vector<std::size_t>& members, const Rank& rank) const {
    constexpr Nanoseconds most_clock_skew = 60 * util::second;
    const Rank& first = ranks_[members.front()];
    return first.world_size == rank.world_size && share_steps(first, rank) &&
           rank.start <= first.end + most_clock_skew &&
           std::ranges::none_of(
               members, [&](std::size_t member) { return ranks_[member].number == rank.number; });
  }

  bool coincides(const std::vector<std::size_t>& members, const Rank& rank) const {
    return std::ranges::any_of(members, [&](std::size_t member) {
      return shared_time(ranks_[member], rank) > 0.5 && share_steps(ranks_[member], rank);
    });
  }

  std::span<const Rank> ranks_;
};

using Job = std::vector<std::size_t>;

std::vector<Job> jobs_among(std::span<const Rank> ranks, std::vector<std::size_t> indexes) {
  util::sort_by(indexes, [&](std::size_t index) { return std::pair(ranks[index].start, index); });
  JobFinder finder(ranks);
  for (const std::size_t index : indexes) finder.add(index);
  return std::move(finder.jobs);
}

bool is_whole(std::span<const Rank> ranks, const Job& job) {
  std::set<std::int64_t> numbers;
  for (const std::size_t index : job) numbers.insert(ranks[index].number);
  return ranks[job.front()].world_size == std::ssize(numbers);
}

}  // namespace

std::vector<std::string> Rank::args() {
  return {"Collective name", "In msg nelems", "Process Group Name", "Group size"};
}

std::optional<Rank> Rank::of(const Trace& trace, std::string path) {
  const auto number = trace.header().integer("distributedInfo.rank");
  return number ? std::optional(of(trace, std::move(path), *number)) : std::nullopt;
}

Rank Rank::of(const Trace& trace, std::string path, std::int64_t number) {
  const trace::Header& header = trace.header();
  Rank rank{.path = std::move(path),
            .number = number,
            .world_size = header.integer("distributedInfo.world_size"),
            .group_count = header.integer("distributedInfo.pg_count"),
            .start = util::longest_time};
  for (std::size_t row = 0; row < trace.rows().size(); ++row) {
    for (const Events events : {trace.host_slices(row), trace.device_work(row)}) {
      if (events.empty()) continue;
      rank.start = std::min(rank.start, events.front().start());
      rank.end = std::max(rank.end, events.back().end());
    }
  }
  const Nanoseconds base = std::clamp<Nanoseconds>(
      header.integer("baseTimeNanoseconds").value_or(0), 0, util::longest_time);
  rank.start = util::add_times(base, trace.window().start.value_or(std::min(rank.start, rank.end)));
  rank.end = util::add_times(base, trace.window().end.value_or(rank.end));
  rank.would_show_collectives = !trace.has_lost_events() && !trace.of(Kind::op).empty();
  if (!trace.has_lost_events()) CollectiveReader(trace).read_into(rank);
  return rank;
}

double shared_time(const Rank& one, const Rank& other) {
  const Nanoseconds shared = std::min(one.end, other.end) - std::max(one.start, other.start);
  const Nanoseconds shorter = std::min(one.end - one.start, other.end - other.start);
  if (shared < 0) return 0;
  return shorter <= 0 ? 1 : static_cast<double>(shared) / static_cast<double>(shorter);
}

std::vector<std::vector<std::size_t>> find_jobs(std::span<const Rank> ranks) {
  std::map<std::filesystem::path, std::vector<std::size_t>> folders;
  for (std::size_t index = 0; index < ranks.size(); ++index)
    folders[std::filesystem::path(ranks[index].path).parent_path()].push_back(index);

  // A sweep has a folder for each job, and one job may have a folder for each machine.
  std::vector<Job> jobs;
  std::vector<std::size_t> scattered;
  for (const auto& [folder, indexes] : folders) {
    for (const Job& job : jobs_among(ranks, indexes)) {
      if (job.size() > 1 && is_whole(ranks, job)) {
        jobs.push_back(job);
      } else {
        scattered.insert(scattered.end(), job.begin(), job.end());
      }
    }
  }
  std::ranges::move(jobs_among(ranks, scattered), std::back_inserter(jobs));

  // Programs that use no collectives still get a rank of 0.
  std::erase_if(jobs, [&](const Job& job) {
    const auto is_distributed = [&](std::size_t index) {
      return ranks[index].world_size > 1 || ranks[index].number > 0;
    };
    // A folder of samples from several jobs is not expected to have all of their ranks.
    const Rank& first = ranks[job.front()];
    const bool is_sample =
        job.size() == 1 &&
        std::ranges::any_of(
            folders.at(std::filesystem::path(first.path).parent_path()),
            [&](std::size_t index) { return ranks[index].world_size != first.world_size; });
    return is_sample || std::ranges::none_of(job, is_distributed);
  });
  for (Job& job : jobs) std::ranges::sort(job);
  return jobs;
}

}  // namespace tracevet::check
