#include "ci/plan/planner.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace tracevet::ci {
namespace {

using Kind = Event::Kind;
using model::PlannedJob;

struct Hit {
  std::size_t file = 0;
  const Pattern* pattern = nullptr;  ///< Null if no file is in the set.
};

/// For each set, the first file that is in it.
std::vector<Hit> first_hits(const std::vector<PathSet>& sets,
                            const std::vector<std::string>& files) {
  std::vector<Hit> hits(sets.size());
  for (std::size_t file = 0; file < files.size(); ++file) {
    const Name name(files[file]);
    for (std::size_t set = 0; set < sets.size(); ++set) {
      if (hits[set].pattern == nullptr) hits[set] = {file, admitting(sets[set].patterns, name)};
    }
  }
  return hits;
}

bool is_triggered(const Triggers& on, const Event& event) {
  const auto admits = [&](const Filter& refs) {
    return event.ref.empty() ? !refs.empty() : admitting(refs, Name(event.ref)) != nullptr;
  };
  switch (event.kind) {
    case Kind::pull_request: return admits(on.pull_request);
    case Kind::merge_queue: return admits(on.merge_queue);
    case Kind::push: return admits(on.branches);
    case Kind::tag: return admits(on.tags);
    case Kind::schedule:
      return event.cron.empty() ? !on.schedule.empty()
                                : std::ranges::count(on.schedule, event.cron) > 0;
    case Kind::manual: return on.manual;
    case Kind::other: break;
  }
  return false;
}

/// Whether the triggers have this kind of event at all, for whichever branch, tag or time.
bool is_foreseen(const Triggers& on, Kind kind) {
  if (kind == Kind::push || kind == Kind::tag) return !on.branches.empty() || !on.tags.empty();
  return is_triggered(on, Event{.kind = kind});
}

class Planner {
 public:
  Planner(const Pipeline& pipeline, const Change& change)
      : pipeline_(pipeline),
        change_(change),
        event_(change.event),
        is_foreseen_(is_foreseen(pipeline.all_triggers(), event_.kind)),
        full_run_(event_.has_diff() || event_.is_deletion ? change.full_run : event_.describe()) {
    if (change.files) hits_ = first_hits(pipeline.path_sets, *change.files);
  }

  model::Plan plan() const {
    model::Plan plan{.event = event_.name, .summary = event_.describe()};
    // What is unknown about the diff is of no concern if the event starts no job.
    const bool starts =
        std::ranges::any_of(pipeline_.jobs, [&](const Job& job) { return can_start(job); });
    if (starts) plan.notices = change_.notices;
    plan.full = starts && !full_run_.empty();
    if (change_.files) {
      plan.changed_files = change_.files->size();
      plan.summary += fmt::format(": {} changed", util::count_of(change_.files->size(), "file"));
      if (!change_.span.empty()) plan.summary += ' ' + change_.span;
    }
    if (!is_foreseen_) {
      // Another workflow has called, or a stale one. Neither may pass by planning nothing.
      plan.notices.push_back(
          {model::Severity::warning,
           fmt::format("no job has a trigger for {}, so the generated workflow would not start; "
                       "planned as if every job had one",
                       util::quote(event_.name))});
    }
    for (const Job& job : pipeline_.jobs) plan.jobs.push_back(select(job));
    apply_gates_and_needs(plan.jobs);
    return plan;
  }

 private:
  bool can_start(const Job& job) const {
    return !event_.is_deletion && (!is_foreseen_ || is_triggered(job.triggers, event_));
  }

  /// On the job's own account, before gates and needs.
  PlannedJob select(const Job& job) const {
    PlannedJob planned{.name = job.name, .selected = true};
    for (const Leg& leg : job.legs) planned.matrix.push_back(leg.values);
    if (!can_start(job)) {
      planned.selected = false;
      planned.reason = "it does not run on " + event_.describe();
    } else if (event_.kind == Kind::manual) {
      planned.reason = "a manual run selects every job";
    } else if (select_by_file(job, planned)) {
      return planned;
    } else if (!full_run_.empty() && !job.scarce) {
      planned.reason = "a full run: " + full_run_;
    } else if (!job.path_sets) {
      planned.reason = "it has no paths, so any change selects it";
    } else {
      planned.selected = false;
      planned.reason = full_run_.empty()
                           ? "no changed file is in its paths"
                           : "it is scarce: only its own paths or a manual run select it";
    }
    return planned;
  }

  bool select_by_file(const Job& job, PlannedJob& planned) const {
    constexpr std::size_t longest_name = 300;
    if (!job.path_sets || !change_.files) return false;
    const auto found = std::ranges::find_if(
        *job.path_sets, [&](std::size_t set) { return hits_[set].pattern != nullptr; });
    if (found == job.path_sets->end()) return false;
    const std::string& set = pipeline_.path_sets[*found].name;
    planned.file = (*change_.files)[hits_[*found].file];
    planned.pattern = hits_[*found].pattern->text();
    planned.reason =
        fmt::format("{} matches {}{}", util::quote(util::shorten(planned.file, longest_name)),
                    util::quote(planned.pattern), set.empty() ? "" : " of " + set);
    return true;
  }

  /// What stops each job, or nothing.
  std::vector<std::string> gates(const std::vector<std::size_t>& needs_first) const {
    std::vector<std::string> found(needs_first.size());
    for (const std::size_t index : needs_first) {
      const Job& job = pipeline_.jobs[index];
      for (const std::string& need : job.needs) {
        if (!found[pipeline_.index_of(need)].empty())
          found[index] = fmt::format("it needs {}, which cannot run", need);
      }
      if (event_.is_from_dependabot && !job.access.dependabot_barrier.empty()) {
        found[index] =
            fmt::format("Dependabot cannot run it, since it {}", job.access.dependabot_barrier);
      }
      if (event_.is_fork && !job.access.fork_barrier.empty())
        found[index] = fmt::format("a fork cannot run it, since it {}", job.access.fork_barrier);
      if (!job.disabled.empty()) found[index] = "disabled: " + job.disabled;
    }
    return found;
  }

  void apply_gates_and_needs(std::vector<PlannedJob>& jobs) const {
    std::vector<std::size_t> order = pipeline_.needs_first();
    const std::vector<std::string> gate = gates(order);
    for (const std::size_t index : order)
      jobs[index].run = jobs[index].selected && gate[index].empty();

    std::ranges::reverse(order);
    for (const std::size_t index : order) {
      PlannedJob& job = jobs[index];
      if (!job.selected) continue;
      for (const std::string& need : pipeline_.jobs[index].needs) {
        PlannedJob& needed = jobs[pipeline_.index_of(need)];
        if (needed.selected && (needed.run || !job.run)) continue;
        needed.selected = true;
        needed.run = job.run;
        needed.reason = fmt::format("{} needs it{}", job.name, job.run ? "" : ", but does not run");
      }
      if (!gate[index].empty()) job.reason = fmt::format("{} ({})", gate[index], job.reason);
    }
  }

  const Pipeline& pipeline_;
  const Change& change_;
  const Event& event_;
  bool is_foreseen_;
  std::string full_run_;  ///< Why it is one; empty if it is not.
  std::vector<Hit> hits_;
};

}  // namespace

model::Plan make_plan(const Pipeline& pipeline, const Change& change) {
  return Planner(pipeline, change).plan();
}

}  // namespace tracevet::ci
