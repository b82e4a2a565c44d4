#include "stand_in/crash_report.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <initializer_list>
#include <ranges>
#include <span>
#include <string>

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <unistd.h>

namespace softdev {
namespace {

std::array<struct sigaction, NSIG> earlier_actions;
std::array<const void*, 2> own_libraries;
const char* reply_path = nullptr;
pid_t replying_process = 0;  // A child that a scenario forks must not answer for it.

void write_all(int file, std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    if (write(file, part.data(), part.size()) < 0) return;
  }
}

void report_failure(std::string_view reason) {
  constexpr std::string_view blame = "; that is a defect of tracevet, and no verdict on Kineto";
  write_all(STDERR_FILENO, {"tracevet: ", reason, blame, "\n"});
  if (getpid() != replying_process) return;
  const int file = creat(reply_path, S_IRUSR | S_IWUSR);
  write_all(file, {R"({"outcome": "broken", "traces": [], "reason": ")", reason, blame, "\"}"});
  close(file);
}

Dl_info library_at(const void* code) {
  Dl_info library{.dli_fname = ""};
  dladdr(code, &library);
  return library;
}

bool is_own(const void* code) {
  return std::ranges::count(own_libraries, library_at(code).dli_fbase) > 0;
}

/// These abort or fault on behalf of their callers.
bool is_system(const void* code) {
  const std::string_view path = library_at(code).dli_fname;
  const std::string_view name = path.substr(path.rfind('/') + 1);
  constexpr std::array system{"libc.",     "libc-",    "libpthread",
                              "libstdc++", "libgcc_s", "linux-vdso"};
  return std::ranges::any_of(system, [&](const char* start) { return name.starts_with(start); });
}

/// Whether the crash is in our code, or on a stream's thread, which our code started.
bool is_own_crash() {
  std::array<void*, 512> stack{};
  const std::span frames(stack.data(), backtrace(stack.data(), stack.size()));
  auto culprits = frames | std::views::drop_while(is_own) |  // This handler's frames.
                  std::views::filter([](const void* code) { return !is_system(code); });
  return !culprits.empty() && (is_own(culprits.front()) || is_own(culprits.back()));
}

void on_crash(int signal, siginfo_t* info, void* /*context*/) {
  // A signal that was merely sent is no crash of ours. The fault `crash-on-stop` sends one.
  const bool was_sent = info->si_code <= 0 && signal != SIGABRT;
  if (!was_sent && is_own_crash()) report_failure("the simulated device or its tracer crashed");
  sigaction(signal, &earlier_actions.at(signal), nullptr);
  (void)raise(signal);
}

}  // namespace

void watch_for_crashes(const void* tracer_code) {
  if (own_libraries.front() != nullptr) return;
  own_libraries = {library_at(tracer_code).dli_fbase,
                   library_at(static_cast<const void*>(&reply_path)).dli_fbase};
  void* frame = nullptr;
  backtrace(&frame, 1);  // Its first call loads a library, which a handler must not.

  struct sigaction action{};
  action.sa_sigaction = on_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    sigaction(signal, &action, &earlier_actions.at(signal));
  }
}

void report_crashes_to(const char* path) {
  static auto* const kept = new std::string;  // A crash may come as static objects are destroyed.
  reply_path = kept->assign(path).c_str();
  replying_process = getpid();
}

void give_up(std::string_view reason) {
  report_failure(reason);
  _exit(1);
}

}  // namespace softdev
