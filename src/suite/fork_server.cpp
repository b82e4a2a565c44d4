#include "suite/fork_server.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.hpp"
#include "util/log_writer.hpp"
#include "util/secrets.hpp"
#include "util/text.hpp"

namespace tracevet::suite {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace {

constexpr std::chrono::seconds time_to_import = 300s;
constexpr std::chrono::seconds time_to_fork = 30s;

}  // namespace

ForkServer::ForkServer(const util::Supervisor& supervisor, fs::path folder, const Starter& start)
    : supervisor_(supervisor), folder_(std::move(folder)) {
  util::make_folder(folder_);
  const fs::path orders = folder_ / "orders";
  const fs::path ready = folder_ / "ready";
  if (mkfifo(orders.c_str(), S_IRUSR | S_IWUSR) != 0) return;
  process_ =
      start({{"action", "serve"}, {"orders", orders}, {"reply", ready}, {"runner", getpid()}});
  await(ready, time_to_import);
  // Being a reader too, this process neither blocks nor gets SIGPIPE if the server dies.
  orders_ = open(orders.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

ForkServer::~ForkServer() {
  if (orders_ >= 0) close(orders_);
}

std::unique_ptr<util::Process> ForkServer::fork(const Json& request, const Environment& environment,
                                                const fs::path& log) {
  if (!process_) return nullptr;
  const fs::path pid_file = folder_ / fmt::format("{}.pid", ++forks_);
  const fs::path fifo = folder_ / fmt::format("{}.log", forks_);
  for (const auto& [name, value] : environment) util::note_variable(name, value);
  auto writer = std::make_unique<util::LogWriter>(log, fifo);

  const std::string order = text_of({{"request", request},
                                     {"environment", environment},
                                     {"log", fifo},
                                     {"pid_file", pid_file}}) +
                            '\n';
  if (write(orders_, order.data(), order.size()) != std::ssize(order)) process_.reset();
  await(pid_file, time_to_fork);

  const auto pid = process_ ? util::parse_integer(util::read_file(pid_file)) : std::nullopt;
  auto worker = util::Process::adopt(static_cast<pid_t>(pid.value_or(0)), std::move(writer));
  if (worker) return worker;
  // As when --python is a script that enters a container. A fresh worker will write the log.
  process_.reset();
  util::remove_file(log);
  return nullptr;
}

void ForkServer::await(const fs::path& file, std::chrono::seconds limit) {
  const auto deadline = util::Clock::now() + limit;
  while (process_ && !fs::exists(file)) {
    if (process_->poll() || util::Clock::now() > deadline) process_.reset();
    supervisor_.wait(util::Clock::now() + 2ms);
  }
  // The wait may have taken the news of another worker's end, which the caller's own wait needs.
  static_cast<void>(std::raise(SIGCHLD));
}

}  // namespace tracevet::suite
