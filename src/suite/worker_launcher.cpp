#include "suite/worker_launcher.hpp"

#include "util/embedded.hpp"
#include "util/error.hpp"

namespace tracevet::suite {

namespace fs = std::filesystem;

namespace {

/// Nothing in the temporary folder has to survive a crash, so this does not wait for the disk.
void put(const fs::path& path, std::string_view content) {
  util::make_folder(path.parent_path());
  util::File::create(path).write(content);
}

}  // namespace

WorkerLauncher::WorkerLauncher(std::string python, Environment environment)
    : python_(std::move(python)), environment_(std::move(environment)) {
  constexpr std::string_view package_root = "python/";
  for (auto [path, content] : util::embedded_files()) {
    if (path.ends_with(".toml")) continue;
    if (path.starts_with(package_root)) path.remove_prefix(package_root.size());
    put(folder_.path() / "worker" / path, content);
  }
  put(folder_.path() / "worker" / "__main__.py",
      "from tracevet.worker.main import main\n\nif __name__ == '__main__':\n    main()\n");
}

fs::path WorkerLauncher::scratch_path() { return folder_.path() / std::to_string(++paths_given_); }

std::unique_ptr<Worker> WorkerLauncher::start(Json request, Environment environment,
                                              const fs::path& log, Start how) {
  const fs::path reply = scratch_path();
  request["reply"] = reply;
  std::unique_ptr<util::Process> process;
  if (how == Start::forked && supervisor_ != nullptr) process = fork(request, environment, log);
  if (!process) process = start_fresh(request, std::move(environment), log);
  return std::make_unique<LocalWorker>(std::move(process), reply);
}

std::unique_ptr<util::Process> WorkerLauncher::start_fresh(const Json& request,
                                                           Environment environment,
                                                           const fs::path& log) {
  const fs::path request_file = scratch_path();
  put(request_file, text_of(request));
  environment.insert(environment_.begin(), environment_.end());
  try {
    return std::make_unique<util::Process>(
        util::Command{.arguments = {python_, folder_.path() / "worker", request_file},
                      .environment = environment,
                      .log = log});
  } catch (const util::Error& error) {
    throw util::Error("{}; name a Python that has PyTorch with --python", error.what());
  }
}

std::unique_ptr<util::Process> WorkerLauncher::fork(const Json& request,
                                                    const Environment& environment,
                                                    const fs::path& log) {
  if (!server_) {
    server_ = std::make_unique<ForkServer>(*supervisor_, scratch_path(), [&](const Json& own) {
      return start_fresh(own, {}, scratch_path());
    });
  }
  return server_->fork(request, environment, log);
}

Json describe_backend(const backend::Profile& profile) {
  Json json{{"name", profile.name}};
  if (!profile.torch) return json;
  for (const auto& [key, value] : profile.torch->values) {
    json[key] = std::visit([](const auto& content) { return Json(content); }, value);
  }
  return json;
}

}  // namespace tracevet::suite
