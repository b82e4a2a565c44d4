#include "util/capture.hpp"

#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/text.hpp"

namespace tracevet::util {
namespace {

/// Returns 0, or why the program did not start.
int spawn(pid_t& child, char* const* arguments, const File& out, const File& err) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, out.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, err.descriptor(), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

  // The child must not inherit the signals that a Supervisor blocks.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  const int cause = posix_spawnp(&child, arguments[0], &files, &attributes, arguments, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return cause;
}

}  // namespace

Captured capture(std::vector<std::string> arguments) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);

  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // An inherited SIG_IGN loses exit statuses.
  const TemporaryFolder folder;
  const auto out = folder.path() / "out";
  const auto err = folder.path() / "err";
  pid_t child = -1;
  int status = 0;
  int cause = spawn(child, pointers.data(), File::create(out), File::create(err));
  while (cause == 0 && waitpid(child, &status, 0) < 0) cause = errno == EINTR ? 0 : errno;
  if (cause != 0) {
    throw Error("cannot run {}: {}{}", quote(arguments.front()),
                std::generic_category().message(cause),
                cause == ENOENT ? "; install it, or put it on PATH" : "");
  }
  const Exit exit =
      WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)} : Exit{.status = WEXITSTATUS(status)};
  return {exit, read_own_file(out), read_own_file(err)};
}

}  // namespace tracevet::util
