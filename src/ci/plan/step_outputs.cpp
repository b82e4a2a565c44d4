#include "ci/plan/step_outputs.hpp"

#include <nlohmann/json.hpp>

#include "integrate/environment.hpp"
#include "util/error.hpp"
#include "util/file.hpp"

namespace tracevet::ci {

std::string run_output(std::string_view job) { return fmt::format("run-{}", job); }

std::string step_outputs(const model::Plan& plan) {
  using Json = nlohmann::ordered_json;
  Json running = Json::array();
  std::string lines;
  for (const model::PlannedJob& job : plan.jobs) {
    if (job.run) running.push_back(job.name);
    // Whole even if the job does not run, since GitHub takes an empty matrix for an error.
    Json rows = Json::array();
    for (const model::MatrixRow& values : job.matrix) {
      Json& row = rows.emplace_back(Json{{"tracevet-job", job.name}});
      for (const auto& [key, value] : values) row[key] = value;
    }
    lines += fmt::format("{}={}\nmatrix-{}={}\n", run_output(job.name), job.run, job.name,
                         Json{{"include", rows}}.dump());
  }
  return fmt::format("any={}\nfull={}\njobs={}\n{}", !running.empty(), plan.full, running.dump(),
                     lines);
}

void append_to_step_file(const char* variable, std::string_view text) {
  const std::string path = integrate::variable(variable);
  if (path.empty()) return;
  try {
    util::File::append_to(path).write(text);
  } catch (const util::Error& error) {
    throw util::Error("{} is of no use: {}", variable, error.what());
  }
}

}  // namespace tracevet::ci
