#include <filesystem>

#include "cli/command.hpp"
#include "util/embedded.hpp"
#include "util/file.hpp"
#include "util/suggest.hpp"
#include "util/terminal.hpp"
#include "util/text.hpp"

namespace tracevet::cli {
namespace {

namespace fs = std::filesystem;

class Init final : public Command {
 public:
  std::string_view summary() const override {
    return "Write a commented tracevet.toml to start from";
  }
  bool reads_config() const override { return false; }

  void declare(Arguments& /*arguments*/) override {}

  ExitStatus run(const Context& context) override {
    if (context.format != "text")
      throw util::Error("the starter is always TOML; leave --format out");
    const fs::path path = context.config_file.empty() ? "tracevet.toml" : context.config_file;
    if (std::error_code absent; fs::exists(fs::symlink_status(path, absent))) {
      throw util::Error("{} exists, and is left as it is; name a new file with --config",
                        util::quote(path.native()));
    }
    const util::EmbeddedFile& starter = util::find_named(
        util::embedded_files(), &util::EmbeddedFile::path, "file", "src/cli/starter.toml");
    if (path.has_parent_path()) util::make_folder(path.parent_path());
    util::write_verbatim(path, starter.content);
    util::print(
        util::Stream::out,
        fmt::format("wrote {}; set 'install' and your paths in it, then try `tracevet plan` and "
                    "`tracevet workflow`\n",
                    util::printable(path.native())));
    return ExitStatus::as_expected;
  }
};

}  // namespace

std::unique_ptr<Command> init_command() { return std::make_unique<Init>(); }

}  // namespace tracevet::cli
