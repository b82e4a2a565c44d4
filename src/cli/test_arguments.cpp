#include "cli/test_arguments.hpp"

#include "cli/run_progress.hpp"

namespace tracevet::cli {

void TestArguments::declare(Arguments& arguments, const std::string& timeout_help) {
  machine.declare(arguments);
  arguments.text("--out", "DIR", options.out,
                 fmt::format("Takes traces, logs and results; {} by default", options.out));
  arguments.count("--timeout", "SECONDS", timeout, timeout_help);
  arguments.flag("--no-known", no_known, "Excuse no failure, shipped or your own");
  arguments.flag("--fail-fast", options.fail_fast, "Stop at the first failure that is not known");
  arguments.text("--shard", "I/N", shard, "Run only the I-th of N parts");
  arguments.text("--kineto", "LIB", overlay.library,
                 "A shared Kineto to run in place of PyTorch's own");
  arguments.text("--kineto-headers", "DIR", overlay.headers,
                 "The public headers it was built with");
  arguments.flag("--compare", overlay.compare,
                 "Run PyTorch's own too, and report only what --kineto broke or fixed");
  arguments.text("--baseline", "LIB", overlay.baseline,
                 "Compare with this build, in place of PyTorch's own");
}

void TestArguments::complete(const Context& context, suite::Tests kind) {
  options.backends = machine.backends;
  options.python = machine.python_to_use();
  options.settings = machine.settings(context);
  if (timeout > 0) options.time_limit = std::chrono::seconds(timeout);
  if (!no_known) options.known = suite::KnownFailures::load(context.config, kind);
  if (!shard.empty()) options.shard = suite::parse_shard(shard);
  // A shard may hold nothing but tests for another device.
  if (options.shard.count > 1) options.idleness = suite::Idleness::warning;
  show_progress(context, options);

  options.repeat = {context.program, kind == suite::Tests::pytest ? "upstream" : "run"};
  repeat("--config", context.config_file);
  repeat("--python", machine.python);
  repeat("--timeout", timeout > 0 ? std::to_string(timeout) : "");
  if (no_known) options.repeat.emplace_back("--no-known");
}

model::Results TestArguments::run(const backend::Registry& registry,
                                  const integrate::Job& job) const {
  try {
    return integrate::run_or_compare(registry, overlay, options, job);
  } catch (const util::Error& error) {
    if (!options.launch || options.launch->rank == 0)
      suite::OutFolder::note_failure(options.out, error.what());
    throw;
  }
}

void TestArguments::repeat(const char* option, const std::string& value) {
  if (!value.empty()) options.repeat.insert(options.repeat.end(), {option, value});
}

}  // namespace tracevet::cli
