#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/document.hpp"

namespace tracevet::report {
struct Format;
}

namespace tracevet::cli {

/// Where a command's document goes, and in which formats: what the `--format` options come to.
class Outputs {
 public:
  /// "text, json, markdown": those that fit what `Command::shows`.
  static std::string choices(const std::optional<model::Document>& kind);

  Outputs() = default;
  /// Each request is NAME, for standard output, or NAME=FILE. Throws Error if a format does not fit
  /// or a file cannot be written, so that no work is wasted.
  Outputs(std::span<const std::string> requests, std::string_view command,
          const std::optional<model::Document>& kind);

  /// Throws Error if writing would replace this file. `write` refuses any input anyway; this does
  /// so before the work.
  void protect(const std::string& input) const;
  bool has_file(const std::string& path) const;
  /// Throws Error if a format goes to this file, which is to be another output.
  void require_unused(const std::string& path) const;
  /// The format of standard output.
  const std::string& printed() const { return printed_; }
  void write(const model::Document& document, bool verbose) const;

  using Sink = std::function<void(const model::Document&)>;
  /// The same for a document that comes in pages. `paginate` is called once for each output.
  void write_pages(const std::function<void(const Sink&)>& paginate, bool verbose) const;

 private:
  struct File {
    const report::Format* format;
    std::string path;
  };

  void add_file(const report::Format& format, const std::string& path);

  std::string printed_;
  std::vector<File> files_;
};

}  // namespace tracevet::cli
