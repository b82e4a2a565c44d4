#pragma once

#include <array>
#include <chrono>
#include <csignal>
#include <exception>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace tracevet::util {

class LogWriter;

using Clock = std::chrono::steady_clock;

struct Command {
  std::vector<std::string> arguments;              ///< The first is looked up on PATH.
  std::map<std::string, std::string> environment;  ///< Added to this process's own.
  std::filesystem::path log;                       ///< A new file, for standard output and error.
};

struct Exit {
  int status = 0;
  int signal = 0;  ///< What killed it, if anything did.

  bool succeeded() const { return status == 0 && signal == 0; }
  /// "exited with status 3", "was killed by signal 11 (Segmentation fault)"
  std::string describe() const;
};

/// A child in a process group of its own. The whole group is killed when the child exits, when
/// this object is destroyed, and when this process dies, even of SIGKILL.
class Process {
 public:
  /// Throws Error if the program cannot be started.
  explicit Process(const Command& command);
  /// Takes over a group leader that a Supervisor has adopted. Null if it is no child of this
  /// process.
  static std::unique_ptr<Process> adopt(pid_t pid, std::unique_ptr<LogWriter> log);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// How it ended, if it has; its log is then complete. Does not block.
  std::optional<Exit> poll();
  void send(int signal) const;

 private:
  Process(pid_t pid, std::unique_ptr<LogWriter> log);
  Exit kill_group();

  pid_t pid_ = -1;
  std::array<int, 2> lifeline_{-1, -1};
  std::optional<Exit> exit_;
  std::unique_ptr<LogWriter> log_;
};

/// The user, or whoever started this process, asked it to stop.
struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal(number) {}
  int signal;
};

/// While it lives, a request to stop becomes an `Interrupted` exception from `wait`, so that
/// destructors run, and descendants that left their process group are adopted, then killed.
/// Create it before any thread or Process.
class Supervisor {
 public:
  Supervisor();
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  /// Sleeps until some child ends. Returns false if the deadline came first.
  bool wait(Clock::time_point deadline) const;

 private:
  sigset_t watched_{};
  sigset_t previously_blocked_{};
};

}  // namespace tracevet::util
