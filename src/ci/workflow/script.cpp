#include "ci/workflow/script.hpp"

#include "ci/workflow/names.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tracevet::ci {
namespace {

std::string word(const std::string& text) { return util::shell_join(std::span(&text, 1)); }

/// In a subshell, so that its `cd` or `exit 0` does not change what follows. It is not indented,
/// which would break a here-document.
std::string subshell(const std::string& script) { return fmt::format("(\n{}\n)\n", script); }

class ScriptWriter {
 public:
  ScriptWriter(const Pipeline& pipeline, const Job& job, const std::string& config_path)
      : pipeline_(pipeline), job_(job), work_(job.work), config_path_(config_path) {}

  std::string write() const {
    std::vector<std::string> parts{start(),
                                   work_.setup.empty() ? "" : work_.setup + '\n',
                                   install_lines(pipeline_, work_.install, "python3"),
                                   unpack(),
                                   work_.prepare.empty() ? "" : subshell(work_.prepare),
                                   check_hardware(),
                                   command(),
                                   finish()};
    std::erase(parts, "");
    return util::join(parts, "\n");
  }

 private:
  std::string start() const {
    // Tracing would show secrets, and conda's and oneAPI's scripts read variables that are unset.
    std::string text = "set +ux -eo pipefail\n";
    if (job_.call) {
      for (const auto& [name, value] : variables_of(job_))
        text += fmt::format("export {}={}\n", name, word(value));
      for (const std::string& secret : job_.access.secrets)
        text += fmt::format("export {}=\"$SECRET_{}\"\n", secret, stored_name(secret));
    }
    text += fmt::format("tracevet_leg=\"{}/{}\"\n", folder(results_folder), own_leg(job_));
    text += fmt::format("export TRACEVET_OUT=\"$tracevet_leg/{}\"\n", out_folder);
    return text + "mkdir -p \"$TRACEVET_OUT\"\n";
  }

  std::string folder(std::string_view on_plain_runner) const {
    return job_.call ? "$RUNNER_ARTIFACT_DIR" : fmt::format("$RUNNER_TEMP/{}", on_plain_runner);
  }

  std::string unpack() const {
    std::string text;
    for (const Job* supplier : pipeline_.suppliers_of(job_)) {
      const std::string leg = supplier_leg(job_, *supplier);
      text += fmt::format("tar -xf \"{}/{}.tar\" --no-same-owner\n", folder(builds_folder), leg);
      if (!job_.call) continue;
      // It would upload again what it has downloaded.
      text += fmt::format("rm -rf \"${{RUNNER_ARTIFACT_DIR:?}}/{}\"{{,.tar}}\n", leg);
    }
    return text;
  }

  std::string check_hardware() const {
    const Machine& machine = job_.machine;
    if (!machine.is_checked) return {};
    std::string text =
        tracevet_command("doctor", config_path_) + " --backend " + word(machine.backend);
    if (!machine.architecture.empty()) text += " --expect-arch " + word(machine.architecture);
    if (!machine.warp_size.empty()) text += " --expect-warp-size " + word(machine.warp_size);
    return text + '\n';
  }

  std::string command() const {
    std::string text;
    if (job_.call && work_.has_report()) {
      text +=
          "tracevet_junit() {\n"
          "  [[ -z $RUNNER_TEST_RESULTS_DIR ]] || tracevet report \"$TRACEVET_OUT\" \\\n"
          "    --format junit=\"$RUNNER_TEST_RESULTS_DIR/tracevet.xml\" >/dev/null || true\n"
          "}\n"
          "trap tracevet_junit EXIT\n";
    }
    if (!work_.command.empty()) return text + subshell(work_.command);
    return text + fmt::format("{} --backend {} --out \"$TRACEVET_OUT\"{}\n",
                              tracevet_command("run", config_path_), word(job_.machine.backend),
                              job_.is_sharded() ? " --shard \"$TRACEVET_SHARD\"" : "");
  }

  std::string finish() const {
    std::string text;
    if (!work_.artifacts.empty()) {
      if (!job_.call) text += fmt::format("mkdir -p \"{}\"\n", folder(builds_folder));
      text += fmt::format("tar -cf \"{}/{}.tar\" -- {}\n", folder(builds_folder), own_leg(job_),
                          util::shell_join(work_.artifacts));
    }
    return text + fmt::format("date -u >\"$tracevet_leg/{}\"\n", finished_file);
  }

  const Pipeline& pipeline_;
  const Job& job_;
  const Work& work_;
  const std::string& config_path_;
};

}  // namespace

std::string tracevet_command(std::string_view name, const std::string& config_path) {
  if (config_path == "tracevet.toml") return fmt::format("tracevet {}", name);
  return fmt::format("tracevet {} --config {}", name, word(config_path));
}

std::string install_lines(const Pipeline& pipeline, const std::string& source,
                          std::string_view python) {
  if (source.empty()) return {};
  // A runner that is kept may have another build of the same version.
  return fmt::format("{}{} -m pip install --quiet --force-reinstall {}\n",
                     pipeline.before_install.empty() ? "" : subshell(pipeline.before_install),
                     python, word(source));
}

std::vector<std::pair<std::string, std::string>> variables_of(const Job& job) {
  std::map<std::string, std::string> variables = job.work.environment;
  if (!job.machine.backend.empty()) variables["TRACEVET_BACKEND"] = job.machine.backend;
  if (job.is_sharded())
    variables["TRACEVET_SHARD"] = expression(fmt::format("matrix.{}", shard_key));
  return {variables.begin(), variables.end()};
}

std::string job_script(const Pipeline& pipeline, const Job& job, const std::string& config_path) {
  return ScriptWriter(pipeline, job, config_path).write();
}

}  // namespace tracevet::ci
