#include "ci/settings/pipeline.hpp"

#include <algorithm>
#include <filesystem>

#include "backend/registry.hpp"
#include "ci/settings/values.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::ci {
namespace {

constexpr std::int64_t longest_sampling = 1'000'000;

PathSet read_path_set(std::string name, const config::Table& table, std::string_view key) {
  PathSet set{.name = std::move(name), .patterns = read_filter(table, key)};
  for (std::size_t item = 0; item < set.patterns.size(); ++item)
    set.lines.push_back(table.line_of(key, item));
  return set;
}

void read_paths(Job& job, const JobTable& table, std::vector<PathSet>& sets) {
  const config::Table& named = table.with("path_sets");
  const config::Table& own = table.with("paths");
  if (!named.has("path_sets") && !own.has("paths") && !job.scarce) return;

  std::vector<std::string_view> names;
  for (const PathSet& set : sets) {
    if (!set.name.empty()) names.emplace_back(set.name);
  }
  std::vector<std::size_t>& indexes = job.path_sets.emplace();
  for (const std::string& name : read_list(named, "path_sets")) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      named.fail("path_sets", indexes.size(),
                 names.empty() ? "there is no [ci.path_sets]; put patterns in 'paths'"
                               : util::unknown_name("path set", name, names));
    }
    indexes.push_back(found - names.begin());
  }
  PathSet set = read_path_set("", own, "paths");
  for (std::size_t item = 0; item < set.patterns.size(); ++item) {
    if (std::ranges::count(names, set.patterns[item].text()) > 0)
      own.fail("paths", item, "this is the name of a set; put it in 'path_sets'");
  }
  if (set.patterns.empty()) return;
  indexes.push_back(sets.size());
  sets.push_back(std::move(set));
}

void require_job_name(const config::Table& jobs, const std::string& name,
                      const Pipeline& pipeline) {
  constexpr std::size_t longest = 80;
  if (!is_identifier(name, "-") || name.size() > longest) {
    jobs.fail_at_key(name,
                     fmt::format("a job's name is a letter and then letters, digits, - and _, "
                                 "{} at most",
                                 longest));
  }
  const auto is_same = [&](std::string_view other) { return is_same_name(name, other); };
  if (is_same(plan_job) || is_same(verdict_job) ||
      std::ranges::any_of(pipeline.jobs, is_same, &Job::name))
    jobs.fail_at_key(name, "the workflow already has a job of this name; choose another");
}

bool leads_to(const Pipeline& pipeline, const Job& start, const Job& goal) {
  std::vector<const Job*> reached{&start};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Job& job : pipeline.jobs) {
      const bool is_needed = std::ranges::count(reached[next]->needs, job.name) > 0;
      if (is_needed && std::ranges::count(reached, &job) == 0) reached.push_back(&job);
    }
  }
  return std::ranges::count(reached, &goal) > 0;
}

void check_need(const Pipeline& pipeline, const Job& job, const std::string& name) {
  const Job& needed = pipeline.job_named(name);
  if (std::ranges::count(job.needs, name) > 1)
    throw util::Error("this is listed twice; remove one");
  if (leads_to(pipeline, needed, job))
    throw util::Error("through '{}', '{}' needs itself; break the cycle", name, job.name);
  if (needed.scarce && !job.scarce)
    throw util::Error("'{}' is scarce, and this job would select it; make both scarce", name);
  if (needed.work.artifacts.empty()) return;
  for (const Leg& leg : job.legs) {
    const std::size_t count = legs_like(leg, needed.legs).size();
    if (count == 1) continue;
    throw util::Error(
        "{} of the matrix of '{}' could give {} its artifacts; give both jobs the keys "
        "and values that pair them",
        util::count_of(count, "row"), name, leg.name);
  }
}

void check_needs(const Pipeline& pipeline, const Job& job, const config::Table& table) {
  for (std::size_t item = 0; item < job.needs.size(); ++item) {
    try {
      check_need(pipeline, job, job.needs[item]);
    } catch (const util::Error& error) {
      table.fail("needs", item, error.what());
    }
  }
  if (job.call && pipeline.suppliers_of(job).size() > 1)
    table.fail("needs",
               "a reusable workflow downloads one artifact; let one job pass on all of them");
}

Pipeline read_own_keys(const config::Table& table) {
  table.allow_only({"name", "workflow", "runner", "install", "before_install", "full_run_every",
                    "cancel_superseded", "on", "path_sets", "defaults", "jobs"});
  const auto line_or = [&](std::string_view key, std::string_view otherwise) {
    const std::string text = read_line(table, key);
    if (table.has(key) && text.empty()) table.fail(key, "this cannot be empty; remove the line");
    return text.empty() ? std::string(otherwise) : text;
  };
  return {.name = line_or("name", "tracevet"),
          .workflow = line_or("workflow", ".github/workflows/tracevet.yml"),
          .runner = line_or("runner", "ubuntu-latest"),
          .install = read_install(table),
          .before_install =
              std::string(util::trim(read_template(table, "before_install", {}, Lines::many))),
          .full_run_every = read_count(table, "full_run_every", longest_sampling).value_or(0),
          .cancel_superseded = table.boolean("cancel_superseded").value_or(true),
          .triggers = Triggers().overridden_by(table.table("on"))};
}

}  // namespace

Pipeline Pipeline::parse(const config::Table& root, const std::string& file) {
  const config::Table table = root.table("ci");
  Pipeline pipeline = read_own_keys(table);
  pipeline.file = file.empty() ? "tracevet.toml" : file;

  const config::Table jobs = table.table("jobs");
  if (jobs.keys().empty()) {
    std::error_code unknown;
    if (!std::filesystem::exists(pipeline.file, unknown))
      throw util::Error(
          "there is no tracevet.toml here; run `tracevet init`, or use --config FILE");
    throw util::Error("{} declares no job; add a [ci.jobs.NAME] table", util::quote(pipeline.file));
  }
  const config::Table sets = table.table("path_sets");
  for (const std::string& name : sets.keys_as_written()) {
    if (name.empty()) sets.fail_at_key(name, "a set needs a name");
    pipeline.path_sets.push_back(read_path_set(name, sets, name));
  }

  const backend::Registry backends(root.table("backends"));
  const auto table_of = [&](const std::string& name) {
    return JobTable{.own = jobs.table(name), .defaults = table.table("defaults")};
  };
  for (const std::string& name : jobs.keys_as_written()) {
    require_job_name(jobs, name, pipeline);
    Job job = Job::parse(name, table_of(name), pipeline, backends);
    job.line = jobs.line_of(name);
    read_paths(job, table_of(name), pipeline.path_sets);
    pipeline.jobs.push_back(std::move(job));
  }
  for (const Job& job : pipeline.jobs) check_needs(pipeline, job, table_of(job.name).with("needs"));
  return pipeline;
}

std::size_t Pipeline::index_of(std::string_view job) const {
  return &util::find_named(jobs, &Job::name, "job", job) - jobs.data();
}

std::vector<std::size_t> Pipeline::needs_first() const {
  std::vector<std::size_t> order;
  const auto add = [&](const auto& self, std::size_t index) -> void {
    if (std::ranges::count(order, index) > 0) return;
    for (const std::string& need : jobs[index].needs) self(self, index_of(need));
    order.push_back(index);
  };
  for (std::size_t index = 0; index < jobs.size(); ++index) add(add, index);
  return order;
}

std::vector<const Job*> Pipeline::suppliers_of(const Job& job) const {
  std::vector<const Job*> suppliers;
  for (const std::string& need : job.needs) {
    if (const Job& other = job_named(need); !other.work.artifacts.empty())
      suppliers.push_back(&other);
  }
  return suppliers;
}

Triggers Pipeline::all_triggers() const {
  Triggers all;
  for (const Job& job : jobs) all.cover(job.triggers);
  return all;
}

}  // namespace tracevet::ci
