#include "integrate/inputs.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fstream>

#include <fcntl.h>
#include <unistd.h>

#include "integrate/digest.hpp"
#include "integrate/scripts.hpp"
#include "util/file.hpp"
#include "util/glob.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

using Names = std::vector<std::string>;

bool is_build_variable(const std::string& name) {
  return util::any_matches(
             {"CC", "CXX", "*FLAGS", "CMAKE_*", "USE_*", "BUILD_*", "DEBUG", "REL_WITH_DEB_INFO",
              "*_ARCH", "*_ARCH_LIST", "CUDA_HOME", "ROCM_PATH", "TRACEVET_PYTHON"},
             name) &&
         name != "MAKEFLAGS" && !name.starts_with("EXPECTED_");
}

Names all_files(const fs::path& folder) {
  Names names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_symlink() || !entry.is_directory())
      names.push_back(entry.path().lexically_relative(folder));
  }
  return names;
}

bool is_a_runs_own(const fs::path& root, const fs::path& name) {
  for (fs::path folder = name.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    if (fs::exists(root / folder / ".tracevet-lock") ||
        fs::exists(root / folder / ".tracevet-files") || folder.filename() == "__pycache__")
      return true;
  }
  return false;
}

/// Leaves out what runs of tracevet wrote, and its settings, of which only the recipe counts.
Listing list_sources(const Settings& settings, Names names) {
  const fs::path& root = settings.candidate;
  std::erase_if(names, [&](const fs::path& name) {
    return is_a_runs_own(root, name) || root / name == settings.config_file;
  });
  return list_files(root, names);
}

/// What `git ls-files` lists with these options, here and in submodules. Outside git, all files.
Names files_of(const fs::path& root, Git::Words options,
               Submodules submodules = Submodules::include) {
  if (!is_in_git(root)) return all_files(root);
  options.insert(options.begin(), {"ls-files", "--exclude-standard", "-z"});
  if (submodules == Submodules::leave_out) return Git(root).list(options);
  Names names;
  for (const fs::path& checkout : Git(root).checkouts()) {
    for (const std::string& name : Git(root / checkout).list(options))
      names.push_back((checkout / name).lexically_normal());
  }
  return names;
}

/// Whether replacing the file loses nothing: it is empty, or a report in one of tracevet's formats.
bool is_report(const fs::path& file) {
  static const util::Regex start(
      R"(^(\{\n  "schema": \d+,\n  "facts": |<\?xml.*\n<testsuites name="tracevet"|)"
      R"(<!doctype html>(.*\n){1,8}<title>tracevet|::notice title=tracevet|## (❌|✅|⏳) tracevet))");
  static const util::Regex end(
      R"(((; traces and|not yet tested;) logs are in .*|\nnothing was run)\n$)");
  constexpr std::streamoff part = 1024;
  std::ifstream stream(file, std::ios::ate);
  const std::streamoff size = stream.tellg();
  if (size <= 0) return size == 0;
  const auto part_at = [&](std::streamoff offset) {
    std::string text(static_cast<std::size_t>(std::min(size, part)), '\0');
    stream.seekg(offset).read(text.data(), std::ssize(text));
    return text;
  };
  return start.is_found_in(part_at(0)) || end.is_found_in(part_at(size - std::min(size, part)));
}

/// As the log of this very command may be. The kernel gives no lease on such a file.
bool is_being_written(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  fcntl(descriptor, F_SETSIG, SIGURG);  // One that does no harm, should the lease be broken.
  const bool is_refused = fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
  close(descriptor);
  return is_refused;
}

void hold_checkout(const fs::path& root) {
  if (!fs::is_directory(root)) return;
  if (is_in_git(root)) {
    for (const std::string& name : files_of(root, {"--cached"})) util::hold_as_input(root / name);
  }
  for (const std::string& name : untracked_files(root)) {
    std::error_code unknown;
    if (fs::is_regular_file(root / name, unknown) && !is_report(root / name))
      util::hold_as_input(root / name);
  }
}

}  // namespace

bool is_in_git(const fs::path& folder) {
  return !Git(folder).try_ask({"ls-files", "-z"}).value_or("").empty();
}

Names untracked_files(const fs::path& folder, Submodules submodules) {
  Names names = files_of(folder, {"--others"}, submodules);
  std::erase_if(names, [&](const fs::path& name) {
    return is_a_runs_own(folder, name) || *name.begin() == ".git";
  });
  return names;
}

Names overlooked_files(const fs::path& checkout) {
  if (!is_in_git(checkout)) return {};
  Names names;
  for (const fs::path& each : Git(checkout).checkouts()) {
    for (const std::string& line : Git(checkout / each).list({"ls-files", "-v", "-z"})) {
      if (line[0] == 'S' || (line[0] >= 'a' && line[0] <= 'z'))
        names.push_back((each / line.substr(2)).lexically_normal());
    }
  }
  return names;
}

bool may_be_source(const fs::path& path) {
  constexpr std::uintmax_t largest_source = 4 << 20;
  return fs::is_symlink(path) || (fs::is_regular_file(path) && access(path.c_str(), R_OK) == 0 &&
                                  fs::file_size(path) <= largest_source && !is_being_written(path));
}

bool is_named_as_source(const std::string& name) {
  static const util::Regex ending(R"(\.(c|cc|cpp|cu|cuh|h|hpp|hip|inc|py|yaml)$|CMakeLists\.txt$)");
  return ending.is_found_in(name);
}

bool is_host_code(const std::string& name) {
  return !name.ends_with(".md") &&
         util::any_matches(
             {"torch/*", "aten/*", "c10/*", "caffe2/*", "cmake/*", "third_party/*", "torchgen/*",
              "tools/autograd/*", "CMakeLists.txt", "setup.py", "build_variables.bzl"},
             name);
}

Names new_host_code(const Settings& settings) {
  Names names = untracked_files(settings.checkout, Submodules::leave_out);
  std::erase_if(names, [&](const std::string& name) {
    return is_within(name, settings.submodule) || !is_host_code(name) || !is_named_as_source(name);
  });
  return names;
}

void hold_sources(const Settings& settings) {
  hold_checkout(settings.candidate);
  if (!settings.checkout.empty()) hold_checkout(settings.checkout);
  for (const std::string& file : settings.inputs) util::hold_as_input(file);
  util::hold_as_input(settings.recipe.setup);
}

std::string identify_candidate(const Settings& settings) {
  const fs::path& root = settings.candidate;
  return digest_listing(list_sources(
      settings, is_in_git(root) ? Git(root).list({"ls-files", "-z"}) : all_files(root)));
}

std::string digest_candidate(const Settings& settings) {
  return digest_listing(
      list_sources(settings, files_of(settings.candidate, {"--cached", "--others"})));
}

std::string digest_recipe(const Settings& settings, const Names& commands,
                          const Variables& changed) {
  const Recipe& recipe = settings.recipe;
  Names scripts = scripts_named_in(commands, settings);
  std::ranges::copy(settings.inputs, std::back_inserter(scripts));
  if (!recipe.setup.empty()) scripts.push_back(fs::canonical(recipe.setup));
  Variables variables = current_environment();
  std::erase_if(variables, [&](const auto& entry) {
    return !is_build_variable(entry.first) && !changed.contains(entry.first) &&
           !recipe.environment.contains(entry.first);
  });
  return digest_listing({{"backend", recipe.name()},
                         {"scripts", digest_listing(list_files("/", scripts))},
                         {"variables", digest_listing(variables)},
                         {"prepare", util::join(recipe.prepare, "\n")},
                         {"build", util::join(recipe.build, "\n")}});
}

}  // namespace tracevet::integrate
