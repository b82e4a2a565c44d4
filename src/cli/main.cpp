#include <csignal>
#include <filesystem>

#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "util/process.hpp"
#include "util/secrets.hpp"
#include "util/suggest.hpp"
#include "util/terminal.hpp"
#include "util/text.hpp"

namespace tracevet::cli {

#define COMMAND(name) std::unique_ptr<Command> name##_command();
#include "cli/commands.inc"
#undef COMMAND

void Arguments::flag(const std::string& name, bool& target, const std::string& help) {
  app_.add_flag(name, target, help);
}

void Arguments::text(const std::string& name, const std::string& value, std::string& target,
                     const std::string& help, Need need) {
  app_.add_option(name, target, help)->type_name(value)->required(need == Need::required);
}

void Arguments::texts(const std::string& name, const std::string& value,
                      std::vector<std::string>& target, const std::string& help, Need need) {
  // Through a callback, since CLI11 would read a word in square brackets as a list.
  const auto keep = [&target](const CLI::results_t& words) {
    target.insert(target.end(), words.begin(), words.end());
    return true;
  };
  CLI::Option* option =
      app_.add_option(name, keep, help)->type_name(value)->required(need == Need::required);
  option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (!name.starts_with('-')) option->expected(1, -1)->allow_extra_args();
}

void Arguments::count(const std::string& name, const std::string& value, unsigned& target,
                      const std::string& help) {
  const auto keep = [name, &target](const std::string& word) {
    const std::int64_t number = util::parse_integer(word).value_or(0);
    if (number < 1 || number > 1'000'000'000)
      throw util::Error("{} needs a whole number from 1 up, not {}", name, util::quote(word));
    target = static_cast<unsigned>(number);
  };
  app_.add_option_function<std::string>(name, keep, help)->type_name(value);
}

namespace {

struct NamedCommand {
  std::string name;
  std::unique_ptr<Command> command;
};

std::vector<NamedCommand> all_commands() {
  std::vector<NamedCommand> commands;
#define COMMAND(name) commands.push_back({#name, name##_command()});
#include "cli/commands.inc"
#undef COMMAND
  return commands;
}

/// They are accepted before the command's name and after it.
void declare_common(CLI::App& app, Context& context, std::vector<std::string>& formats,
                    const std::string& choices) {
  Arguments arguments(app);
  arguments.text("--config", "FILE", context.config_file,
                 "Settings; by default ./tracevet.toml, if it exists");
  arguments.texts("--format", "NAME[=FILE]", formats, choices + "; repeat it to write several");
  arguments.flag("--verbose", context.verbose, "Show every result, in place of each cause once");
}

config::Table load_config(const std::string& named) {
  const std::string path = named.empty() ? "tracevet.toml" : named;
  if (named.empty() && !std::filesystem::exists(path)) return {};
  config::Table config = config::Table::load(path);
  config.allow_only({"backends", "check", "ci", "integrate", "known", "limits", "run"});
  return config;
}

ExitStatus dispatch(int count, char** words) {
  for (int index = 1; index < count; ++index) util::note_secrets_in(words[index]);
  Context context{.program = words[0], .version = TRACEVET_VERSION};
  std::vector<std::string> formats;
  CLI::App app("Proves that the PyTorch profiler tells the truth on every back end.", "tracevet");
  app.set_version_flag("--version", "tracevet " TRACEVET_VERSION);
  app.footer(
      "Exit status: 0 all as expected, 1 the profiler or trace is wrong, 2 tracevet could not do "
      "the job.");
  app.require_subcommand(1);
  declare_common(app, context, formats, Outputs::choices(model::RunReport()));
  const std::vector<NamedCommand> commands = all_commands();
  for (const auto& [name, command] : commands) {
    CLI::App& own = *app.add_subcommand(name, std::string(command->summary()));
    Arguments arguments(own);
    command->declare(arguments);
    declare_common(own, context, formats, Outputs::choices(command->shows()));
  }

  if (count > 1 && words[1][0] != '-')
    util::find_named(commands, &NamedCommand::name, "command", words[1]);
  try {
    app.parse(count, words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitStatus::as_expected;
  } catch (const CLI::ParseError& error) {
    const std::string name =
        app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + " ";
    throw util::Error("{}; see `tracevet {}--help`", util::printable(error.what()), name);
  }

  const CLI::App& chosen = *app.get_subcommands().front();
  const auto& [name, command] =
      util::find_named(commands, &NamedCommand::name, "command", chosen.get_name());
  context.outputs = Outputs(formats, name, command->shows());
  context.format = context.outputs.printed();
  for (const CLI::Option* option : chosen.get_options()) {
    for (const std::string& word : option->results()) context.outputs.protect(word);
  }
  if (command->reads_config()) context.config = load_config(context.config_file);
  return command->run(context);
}

}  // namespace
}  // namespace tracevet::cli

int main(int count, char** words) {
  using namespace tracevet;
  try {
    return static_cast<int>(cli::dispatch(count, words));
  } catch (const util::Interrupted& stop) {
    // Dying of the signal tells a calling shell to stop too.
    util::show_status("");
    static_cast<void>(std::signal(stop.signal, SIG_DFL));
    static_cast<void>(std::raise(stop.signal));
  } catch (const util::Error& error) {
    cli::complain(error.what());
  } catch (const std::bad_alloc&) {
    cli::complain("out of memory");
  } catch (const std::exception& error) {
    cli::complain(util::printable(error.what()));
  }
  return static_cast<int>(cli::ExitStatus::unable);
}
