#include "util/process.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/log_writer.hpp"
#include "util/secrets.hpp"
#include "util/text.hpp"

namespace tracevet::util {
namespace {

std::vector<std::string> environment_with(const std::map<std::string, std::string>& additions) {
  std::vector<std::string> entries;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    if (!additions.contains(std::string(*entry, std::strcspn(*entry, "=")))) {
      entries.emplace_back(*entry);
    }
  }
  for (const auto& [name, value] : additions) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

/// Runs in the forked child, so it may not allocate. Returns only if the program did not start.
void become(char* const* arguments, char* const* environment, int input, int log, pid_t parent) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) return;
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  if (dup2(input, STDIN_FILENO) < 0 || dup2(log, STDOUT_FILENO) < 0) return;
  if (dup2(log, STDERR_FILENO) < 0) return;
  execvpe(arguments[0], arguments, environment);
}

/// A pipe that nothing is written to. When either end closes, as the kernel sees to however this
/// process ends, the other end signals its owner; and that is the group, and the signal SIGKILL.
std::array<int, 2> lifeline_for(pid_t group) {
  std::array<int, 2> ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return ends;
  for (const int end : ends) {
    fcntl(end, F_SETOWN, -group);
    fcntl(end, F_SETSIG, SIGKILL);
    fcntl(end, F_SETFL, O_ASYNC);
  }
  return ends;
}

bool is_child(pid_t pid) {
  siginfo_t info{};
  return pid > 0 && waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

std::vector<pid_t> children_of_this_process() {
  std::vector<pid_t> children;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const auto pid = parse_integer(entry.path().filename().native());
    if (pid && is_child(static_cast<pid_t>(*pid))) children.push_back(static_cast<pid_t>(*pid));
  }
  return children;
}

bool is_ignored(int signal) {
  struct sigaction action{};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

std::string Exit::describe() const {
  if (signal == 0) return fmt::format("exited with status {}", status);
  return fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
}

Process::Process(const Command& command) {
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> environment = environment_with(command.environment);
  const std::vector<char*> argv = null_terminated(arguments);
  const std::vector<char*> envp = null_terminated(environment);
  const File input = File::open("/dev/null");
  for (const auto& [name, value] : command.environment) note_variable(name, value);
  log_ = std::make_unique<LogWriter>(command.log);
  const pid_t parent = getpid();

  // A successful exec closes the pipe; a failed one sends errno through it.
  std::array<int, 2> pipe{-1, -1};
  pid_ = pipe2(pipe.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (pid_ == 0) {
    become(argv.data(), envp.data(), input.descriptor(), log_->descriptor(), parent);
    const int cause = errno;
    _exit(write(pipe[1], &cause, sizeof cause) < 0 ? 126 : 127);
  }
  int cause = errno;
  close(pipe[1]);
  const bool started = pid_ > 0 && read(pipe[0], &cause, sizeof cause) == 0;
  close(pipe[0]);
  if (started) {
    lifeline_ = lifeline_for(pid_);
    return;
  }
  if (pid_ > 0) kill_group();
  throw Error("cannot run {}: {}", quote(arguments.front()),
              std::generic_category().message(cause));
}

Process::Process(pid_t pid, std::unique_ptr<LogWriter> log)
    : pid_(pid), lifeline_(lifeline_for(pid)), log_(std::move(log)) {}

std::unique_ptr<Process> Process::adopt(pid_t pid, std::unique_ptr<LogWriter> log) {
  return std::unique_ptr<Process>(is_child(pid) ? new Process(pid, std::move(log)) : nullptr);
}

Process::~Process() {
  if (!exit_) kill_group();
  for (const int end : lifeline_) {
    if (end >= 0) close(end);
  }
}

std::optional<Exit> Process::poll() {
  // WNOWAIT keeps the child's id, which is its group's too, from reuse until the group is killed.
  siginfo_t info{};
  if (!exit_ && waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0) {
    exit_ = kill_group();
    log_.reset();
  }
  return exit_;
}

void Process::send(int signal) const {
  if (!exit_) kill(pid_, signal);
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the process.
Exit Process::kill_group() {
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);  // It may have left its group.
  int status = 0;
  waitpid(pid_, &status, 0);
  return WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)}
                             : Exit{.status = WEXITSTATUS(status)};
}

Supervisor::Supervisor() {
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // An inherited SIG_IGN loses exit statuses.
  sigemptyset(&watched_);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGQUIT}) sigaddset(&watched_, signal);
  for (const int signal : {SIGHUP, SIGPIPE}) {
    if (!is_ignored(signal)) sigaddset(&watched_, signal);  // As under nohup.
  }
  pthread_sigmask(SIG_BLOCK, &watched_, &previously_blocked_);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Supervisor::~Supervisor() {
  // Killing one orphan hands its own children to this process.
  for (auto orphans = children_of_this_process(); !orphans.empty();
       orphans = children_of_this_process()) {
    for (const pid_t orphan : orphans) kill(orphan, SIGKILL);
    for (const pid_t orphan : orphans) waitpid(orphan, nullptr, 0);
  }
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  pthread_sigmask(SIG_SETMASK, &previously_blocked_, nullptr);
}

bool Supervisor::wait(Clock::time_point deadline) const {
  const auto left = std::max(deadline - Clock::now(), Clock::duration::zero());
  const auto seconds = std::chrono::floor<std::chrono::seconds>(left);
  const timespec limit{seconds.count(), std::chrono::nanoseconds(left - seconds).count()};
  const int signal = sigtimedwait(&watched_, nullptr, &limit);
  if (signal > 0 && signal != SIGCHLD) throw Interrupted(signal);
  return signal > 0 || errno == EINTR;
}

}  // namespace tracevet::util
