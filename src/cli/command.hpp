#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/outputs.hpp"
#include "config/table.hpp"
#include "model/document.hpp"

namespace CLI {
class App;
}

namespace tracevet::cli {

using model::ExitStatus;

/// Declares a command's arguments. It keeps CLI11, which is slow to compile, in one file.
/// A name with no dash is positional; `value` is how the help calls what it takes.
class Arguments {
 public:
  enum class Need : std::uint8_t { optional, required };

  explicit Arguments(CLI::App& app) : app_(app) {}

  void flag(const std::string& name, bool& target, const std::string& help);
  void text(const std::string& name, const std::string& value, std::string& target,
            const std::string& help, Need need = Need::optional);
  void texts(const std::string& name, const std::string& value, std::vector<std::string>& target,
             const std::string& help, Need need = Need::optional);
  /// A whole number from 1 up.
  void count(const std::string& name, const std::string& value, unsigned& target,
             const std::string& help);

 private:
  CLI::App& app_;
};

/// What the options that all commands share come to.
struct Context {
  std::string program;  ///< As it was called.
  std::string version;
  std::string config_file;  ///< Empty unless the user named one.
  config::Table config;
  std::string format;  ///< Of standard output.
  Outputs outputs;
  bool verbose = false;

  /// Renders to standard output, and to each file that `--format NAME=FILE` names.
  void show(const model::Document& document) const { outputs.write(document, verbose); }
};

class Command {
 public:
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  virtual std::string_view summary() const = 0;
  virtual void declare(Arguments& arguments) = 0;
  /// An empty document of the kind that `run` shows, so that a format that does not fit it is
  /// refused before any work. With none, only text and JSON are accepted.
  virtual std::optional<model::Document> shows() const { return std::nullopt; }
  virtual bool reads_config() const { return true; }
  /// Throws Error if it cannot do the job.
  virtual ExitStatus run(const Context& context) = 0;
};

/// One line on standard error.
void complain(std::string_view message);

}  // namespace tracevet::cli
