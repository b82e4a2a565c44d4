#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace tracevet::util {

/// An open file descriptor. Every failure is an Error that names the file.
class File {
 public:
  /// "-" is standard input.
  static File open(const std::filesystem::path& path);
  /// Empties the file if it exists.
  static File create(const std::filesystem::path& path);

  File(File&& other) noexcept;
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  File& operator=(File&&) = delete;
  ~File();

  /// Returns 0 only at the end of the file.
  std::size_t read(std::span<char> into) const;
  void write(std::string_view bytes) const;
  /// 0 for a pipe.
  std::size_t size() const;
  /// Takes an exclusive advisory lock until the file is closed; false if another process has it.
  bool try_lock() const;

  int descriptor() const { return descriptor_; }

 private:
  File(int descriptor, std::string_view verb, std::filesystem::path path);

  int descriptor_;
  std::filesystem::path path_;
};

/// A file that appears under its name, whole, on `commit`, or never.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes) const { file_.write(bytes); }
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
  File file_;
};

/// A new folder under TMPDIR that is removed, with all that is in it, when this is destroyed.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view content);
void make_folder(const std::filesystem::path& path);

}  // namespace tracevet::util
