#include "suite/worker_log.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <set>
#include <span>

#include <fmt/format.h>

#include "util/glob.hpp"
#include "util/symbolizer.hpp"
#include "util/text.hpp"

namespace tracevet::suite {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view stack_start = "Native stack of thread ";
constexpr std::string_view frame_start = "  native 0x";

std::string end_of(const fs::path& log) {
  constexpr std::streamoff most_bytes = 1 << 20;  // Hundreds of threads may have printed stacks.
  std::ifstream file(log, std::ios::ate | std::ios::binary);
  file.seekg(std::max<std::streamoff>(0, file.tellg() - most_bytes));
  return {std::istreambuf_iterator<char>(file), {}};
}

bool is_noise(std::string_view line) {
  static const util::Globs plumbing{"*/_pytest/*", "*/pluggy/*", "*/worker/main.py*",
                                    "*/worker/__main__.py*", "*<frozen *"};
  return line.empty() || line.starts_with("Extension modules:") || line.starts_with(stack_start) ||
         line.starts_with(frame_start) ||
         (line.starts_with("  File \"") && util::any_matches(plumbing, line));
}

struct Frame {
  std::uint64_t address = 0;
  std::string_view library;

  auto operator<=>(const Frame&) const = default;
};

struct Stack {
  std::string_view title;
  std::vector<Frame> frames;
};

std::vector<Stack> stacks_in(std::string_view log) {
  std::vector<Stack> stacks;
  for (std::string_view line : util::lines_of(log)) {
    if (line.starts_with(stack_start)) stacks.push_back({line});
    if (stacks.empty() || !line.starts_with(frame_start)) continue;
    line.remove_prefix(frame_start.size());
    Frame& frame = stacks.back().frames.emplace_back();
    const char* end = std::from_chars(line.begin(), line.end(), frame.address, 16).ptr;
    frame.library = util::trim({end, line.end()});
  }
  return stacks;
}

}  // namespace

std::string log_tail(const fs::path& log) {
  constexpr std::size_t most_lines = 30;
  constexpr std::size_t line_width = 2'000;
  const std::string text = end_of(log);
  std::vector<std::string_view> lines = util::lines_of(text);
  std::erase_if(lines, is_noise);
  std::vector<std::string> tail;
  for (const std::string_view line : std::span(lines).last(std::min(lines.size(), most_lines)))
    tail.push_back(util::shorten(line, line_width));
  return util::join(tail, "\n");
}

NativeStacks native_stacks(const fs::path& log) {
  constexpr std::size_t most_stacks = 16;
  constexpr std::size_t name_width = 160;
  const std::string text = end_of(log);
  util::Symbolizer symbolizer;
  std::set<std::vector<Frame>> seen;
  std::vector<std::string> lines;
  NativeStacks stacks;
  for (const auto& [title, frames] : stacks_in(text)) {
    if (seen.size() == most_stacks || !seen.insert(frames).second) continue;
    lines.emplace_back(title);
    for (const auto& [address, library] : frames) {
      const auto [function, source] = symbolizer.find(library, address);
      // Python has its own account of all from here on.
      if (function.starts_with("_PyEval_")) break;
      const std::string file = fs::path(library).filename();
      const std::string name = util::shorten(function, name_width);
      if (stacks.culprit.empty() && !util::any_matches({"libc.so*", "libstdc++*"}, file))
        stacks.culprit = name.empty() ? file : name;
      lines.push_back(fmt::format("  {}{} ({})",
                                  name.empty() ? fmt::format("{:#x}", address) : name,
                                  source.empty() ? "" : " at " + source, file));
    }
  }
  stacks.text = util::join(lines, "\n");
  return stacks;
}

}  // namespace tracevet::suite
