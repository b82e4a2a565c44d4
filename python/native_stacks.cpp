// Loaded into each worker, to write native stacks to its log on a crash or on SIGUSR1. The C
// library's unwinder finds the frames, and the binary names them afterwards. All of this runs in
// signal handlers of a process that may be corrupt, so it does not allocate.

#include <array>
#include <atomic>
#include <charconv>
#include <climits>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include <dirent.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

std::array<char, PATH_MAX> program{};
std::atomic_flag is_printing;

int own_thread() { return static_cast<int>(syscall(SYS_gettid)); }
int stack_request() { return SIGRTMAX - 2; }

void print(std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

void print(std::uintptr_t number, int base) {
  std::array<char, 24> digits{};
  print({digits.data(), std::to_chars(digits.begin(), digits.end(), number, base).ptr});
}

void print_frame(void* frame, bool is_return_address) {
  Dl_info info{};
  link_map* library = nullptr;
  if (dladdr1(frame, &info, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) == 0) return;
  print("  native 0x");
  print(reinterpret_cast<std::uintptr_t>(frame) - library->l_addr - (is_return_address ? 1 : 0),
        16);
  print(" ");
  print(library->l_name[0] == '\0' ? program.data() : library->l_name);
  print("\n");
}

/// `trampoline` is where signal handlers return to. The frames up to its last use are handlers'.
void print_stack(const void* trampoline) {
  std::array<void*, 64> buffer{};
  const std::span frames(buffer.data(), backtrace(buffer.data(), buffer.size()));
  std::size_t first = 0;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    if (frames[index] == trampoline) first = index + 1;
  }
  // Not for ever: the thread that has it may be this one.
  for (int waits = 0; is_printing.test_and_set() && waits < 300; ++waits) usleep(1000);
  print("\nNative stack of thread ");
  print(own_thread(), 10);
  print(" (most recent call first):\n");
  for (std::size_t index = first; index < frames.size(); ++index)
    print_frame(frames[index], index > first);
  is_printing.clear();
}

void on_crash(int signal) {
  print_stack(__builtin_return_address(0));
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

void on_stack_request(int /*signal*/) { print_stack(__builtin_return_address(0)); }

/// Prints this thread's stack, then asks each other thread for its own.
void on_hang(int /*signal*/) {
  print_stack(__builtin_return_address(0));
  const int threads = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  alignas(dirent64) static std::array<char, 1 << 15> entries;
  const long size = syscall(SYS_getdents64, threads, entries.data(), entries.size());
  for (long at = 0; at < size;) {
    const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
    int thread = 0;
    std::from_chars(entry->d_name, entry->d_name + std::strlen(entry->d_name), thread);
    if (thread > 0 && thread != own_thread())
      syscall(SYS_tgkill, getpid(), thread, stack_request());
    at += entry->d_reclen;
  }
  close(threads);
}

void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  sigaction(signal, &action, nullptr);
}

[[gnu::constructor]] void install() {
  [[maybe_unused]] const ssize_t size =
      readlink("/proc/self/exe", program.data(), program.size() - 1);
  // Its first call loads the unwinder, which allocates.
  std::array<void*, 1> frame{};
  backtrace(frame.data(), frame.size());
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) handle(signal, on_crash);
  handle(SIGUSR1, on_hang);
  handle(stack_request(), on_stack_request);
}

}  // namespace
