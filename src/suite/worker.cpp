#include "suite/worker.hpp"

#include <fstream>

#include "util/embedded.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::suite {

namespace fs = std::filesystem;

namespace {

/// Nothing in the temporary folder has to survive a crash, so this does not wait for the disk.
void put(const fs::path& path, std::string_view content) {
  util::make_folder(path.parent_path());
  util::File::create(path).write(content);
}

}  // namespace

std::optional<Json> Worker::reply() const {
  if (!fs::exists(reply_)) return std::nullopt;
  // Python spells the bytes of a name that is not UTF-8 as lone surrogates, which JSON rejects.
  std::string text = util::read_file(reply_);
  Json reply = Json::parse(text, nullptr, false);
  for (std::size_t at = 0;
       reply.is_discarded() && (at = text.find("\\ud", at)) != std::string::npos;) {
    text.replace(at, std::string_view("\\ud800").size(), "\\ufffd");
  }
  if (reply.is_discarded()) reply = Json::parse(text, nullptr, false);
  return reply.is_object() ? std::optional(reply) : std::nullopt;
}

std::string Worker::log_tail() const {
  constexpr std::streamoff most_bytes = 16 << 10;
  constexpr std::size_t most_lines = 30;
  std::ifstream file(log_, std::ios::ate | std::ios::binary);
  file.seekg(std::max<std::streamoff>(0, file.tellg() - most_bytes));
  const std::string text(std::istreambuf_iterator<char>(file), {});
  std::vector<std::string> lines;
  for (const std::string_view line : util::lines_of(util::trim(text))) {
    // Python lists hundreds of these after a crash.
    if (!line.starts_with("Extension modules:")) lines.emplace_back(line);
  }
  return util::join(std::span(lines).last(std::min(lines.size(), most_lines)), "\n");
}

Workshop::Workshop(std::string python, Environment environment)
    : python_(std::move(python)), environment_(std::move(environment)) {
  constexpr std::string_view package_root = "python/";
  for (auto [path, content] : util::embedded_files()) {
    if (path.starts_with("backends/")) continue;
    if (path.starts_with(package_root)) path.remove_prefix(package_root.size());
    put(folder_.path() / "worker" / path, content);
  }
  put(folder_.path() / "worker" / "__main__.py",
      "from tracevet.worker.main import main\n\nif __name__ == '__main__':\n    main()\n");
}

fs::path Workshop::scratch_path() { return folder_.path() / std::to_string(++paths_given_); }

std::unique_ptr<Worker> Workshop::start(Json request, Environment environment,
                                        const fs::path& log) {
  const fs::path request_file = scratch_path();
  const fs::path reply_file = scratch_path();
  request["reply"] = reply_file;
  put(request_file, request.dump(-1, ' ', false, Json::error_handler_t::replace));
  environment.insert(environment_.begin(), environment_.end());
  const util::Command command{.arguments = {python_, folder_.path() / "worker", request_file},
                              .environment = environment,
                              .log = log};
  try {
    return std::make_unique<Worker>(command, reply_file);
  } catch (const util::Error& error) {
    throw util::Error("{}; name a Python that has PyTorch with --python", error.what());
  }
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
