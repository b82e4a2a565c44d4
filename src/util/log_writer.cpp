#include "util/log_writer.hpp"

#include <array>
#include <cerrno>
#include <string>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/error.hpp"
#include "util/secrets.hpp"
#include "util/signals.hpp"

namespace tracevet::util {

namespace fs = std::filesystem;

namespace {

/// How much of the text can be masked without seeing what follows.
std::size_t complete_part(std::string_view text) {
  constexpr std::size_t longest_line = 1 << 20;
  const std::size_t end = text.find_last_of(text.size() < longest_line ? "\r\n" : "\r\n ");
  if (end != std::string_view::npos) return end + 1;
  return text.size() < longest_line ? 0 : text.size();
}

}  // namespace

LogWriter::Pipe LogWriter::Pipe::unnamed(const fs::path& log) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to("write", log, errno);
  return {{ends[0], "write", log}, {ends[1], "write", log}};
}

LogWriter::Pipe LogWriter::Pipe::named(const fs::path& fifo) {
  if (mkfifo(fifo.c_str(), S_IRUSR | S_IWUSR) != 0) fail_to("write", fifo, errno);
  return {{open(fifo.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), "read", fifo},
          {open(fifo.c_str(), O_WRONLY | O_CLOEXEC), "write", fifo}};
}

LogWriter::LogWriter(const fs::path& log) : LogWriter(log, Pipe::unnamed(log)) {}

LogWriter::LogWriter(const fs::path& log, const fs::path& fifo)
    : LogWriter(log, Pipe::named(fifo)) {}

LogWriter::LogWriter(const fs::path& log, Pipe pipe)
    : file_(File::create(log)),
      pipe_(std::move(pipe)),
      stop_(eventfd(0, EFD_CLOEXEC), "write", log) {
  const BlockedSignals blocked;
  thread_ = std::thread([this] { copy(); });
}

LogWriter::~LogWriter() {
  // The end of the pipe may never come, since a daemon can hold it open.
  eventfd_write(stop_.descriptor(), 1);
  thread_.join();
}

void LogWriter::copy() const {
  std::array<pollfd, 2> events{{{pipe_.out.descriptor(), POLLIN}, {stop_.descriptor(), POLLIN}}};
  std::string unwritten;
  for (bool is_last = false; !is_last;) {
    poll(events.data(), events.size(), -1);
    is_last = events[1].revents != 0;
    int waiting = 0;
    ioctl(pipe_.out.descriptor(), FIONREAD, &waiting);
    try {
      std::string block(waiting, '\0');
      if (waiting > 0) unwritten.append(block.data(), pipe_.out.read(block));
      const std::size_t size = is_last ? unwritten.size() : complete_part(unwritten);
      const std::string masked = mask_secrets(std::string_view(unwritten).substr(0, size));
      unwritten.erase(0, size);
      file_.write(masked);
    } catch (const Error&) {
      continue;  // A full disk must not block the child.
    }
  }
}

}  // namespace tracevet::util
