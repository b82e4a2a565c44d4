#pragma once

#include <filesystem>
#include <thread>

#include "util/file.hpp"

namespace tracevet::util {

/// Copies what children print to a new file, line by line, with secrets masked. No child holds the
/// file itself, so nothing unmasked reaches the disk however either side dies.
class LogWriter {
 public:
  explicit LogWriter(const std::filesystem::path& log);
  /// Through a named pipe, for a writer that is not started by this process.
  LogWriter(const std::filesystem::path& log, const std::filesystem::path& fifo);
  LogWriter(const LogWriter&) = delete;
  LogWriter& operator=(const LogWriter&) = delete;
  /// Returns once all that has been printed is in the file.
  ~LogWriter();

  /// What a child prints to.
  int descriptor() const { return pipe_.in.descriptor(); }

 private:
  struct Pipe {
    static Pipe unnamed(const std::filesystem::path& log);
    static Pipe named(const std::filesystem::path& fifo);

    File out;
    File in;
  };

  LogWriter(const std::filesystem::path& log, Pipe pipe);
  void copy() const;

  File file_;
  Pipe pipe_;
  File stop_;
  std::thread thread_;
};

}  // namespace tracevet::util
