#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

// All that tracevet does to files goes through here. What has been opened for reading is an input,
// and nothing here replaces or removes an input. Nothing here truncates a file.

namespace tracevet::util {

/// An open file descriptor. Every failure is an Error that names the file.
class File {
 public:
  /// "-" is standard input. The file is an input from now on.
  static File open(const std::filesystem::path& path);
  /// Throws Error if the name is taken.
  static File create(const std::filesystem::path& path);
  /// Creates the file if need be, and keeps what it holds.
  static File append_to(const std::filesystem::path& path);

  /// Takes over what a system call returned, in an attempt to `verb` the file at `path`.
  File(int descriptor, std::string_view verb, std::filesystem::path path);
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
  int descriptor_;
  std::filesystem::path path_;
};

/// Throws the Error for a system call that failed with this `errno`.
[[noreturn]] void fail_to(std::string_view verb, const std::filesystem::path& path, int code);

std::string read_file(const std::filesystem::path& path);
/// For what a person saved. Drops byte-order marks, and throws Error for UTF-16.
std::string read_text(const std::filesystem::path& path);
/// Reads what tracevet wrote and may replace, which therefore does not become an input.
std::string read_own_file(const std::filesystem::path& path);

/// For a file that a child process reads. It holds under any other name too, such as a link's.
void hold_as_input(const std::filesystem::path& path);
/// Undoes one `hold_as_input` or `File::open`, for a file that turned out to be no input.
void release_input(const std::filesystem::path& path);
/// Throws Error if it is one.
void require_no_input(const std::filesystem::path& path);

/// A file that appears under its name, whole, on `commit`, or never. Until then it has no name, so
/// only a kill during `commit` leaves a draft. A symlink is written through, and a mode is kept.
class AtomicFile {
 public:
  /// Throws Error at once if the file may not be written.
  explicit AtomicFile(const std::filesystem::path& path);

  void write(std::string_view bytes) const { file_.write(bytes); }
  void commit() const;

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;  ///< Where its symlinks lead.
  File file_;
};

/// Writes an AtomicFile, with secrets masked.
void write_file(const std::filesystem::path& path, std::string_view text);
/// For what a program reads back, and would not work with a mask in it.
void write_verbatim(const std::filesystem::path& path, std::string_view content);
/// Makes `to` the file or symlink that `from` is, in one step. A symlink at `to` is not followed.
void copy_over(const std::filesystem::path& from, const std::filesystem::path& to);
void make_folder(const std::filesystem::path& path);
/// Throws Error rather than replace anything but an empty folder.
void move_path(const std::filesystem::path& from, const std::filesystem::path& to);

/// Removes a file, a symlink or an empty folder, and says whether there was one.
bool remove_file(const std::filesystem::path& path);
/// Removes a whole folder that no user's file can be in: one within a TemporaryFolder, or within a
/// hidden folder named `.tracevet-*`. It leaves any other alone, and never throws. For a folder
/// that users see, there is OwnedFolder.
void remove_scratch(const std::filesystem::path& folder);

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

}  // namespace tracevet::util
