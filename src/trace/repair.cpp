#include "trace/repair.hpp"

#include <utility>
#include <vector>

#include "trace/input/input.hpp"
#include "trace/json/scanner.hpp"

namespace tracevet::trace {
namespace {

/// Lays the trace out as Kineto does: each header key and each event starts a line.
class Writer final : public ScanListener {
 public:
  void on_open(char bracket) override {
    text += bracket;
    closers_ += bracket == '{' ? '}' : ']';
    is_first_ = true;
  }

  void on_close() override {
    text += closers_.size() > 1 ? "\n  " : "\n";
    text += closers_.back();
    closers_.pop_back();
    is_first_ = false;
  }

  void on_events_key() override { start_item().append("\"traceEvents\": "); }

  void on_header_key(std::string_view key, std::string_view value) override {
    start_item().append(key).append(": ").append(value);
  }

  void on_event(std::string_view event, model::Place /*place*/) override {
    start_item().append(event);
    ++events;
    has_phase = has_phase || event.find("\"ph\"") != std::string_view::npos;
  }

  void close_all() {
    while (!closers_.empty()) on_close();
    text += '\n';
  }

  std::string text;
  std::uint64_t events = 0;
  bool has_phase = false;

 private:
  std::string& start_item() { return text += std::exchange(is_first_, false) ? "\n  " : ",\n  "; }

  std::string closers_;
  bool is_first_ = true;
};

std::vector<model::Change> changes_of(const Input& input, const Outline& outline) {
  std::vector<model::Change> changes;
  if (!input.damage().empty()) {
    changes.push_back({.problem = input.damage(), .action = "kept what unpacked", .count = 1});
  }
  if (input.encoding() != Encoding::utf8) {
    changes.push_back(
        {.problem = input.encoding() == Encoding::utf16 ? "UTF-16" : "byte-order mark",
         .action = "written as plain UTF-8",
         .count = 1});
  }
  for (const Defect defect : outline.defects.found()) {
    changes.push_back({.problem = std::string(info_of(defect).problem),
                       .action = std::string(info_of(defect).repair),
                       .count = outline.defects[defect].items,
                       .examples = outline.defects[defect].spots});
  }
  return changes;
}

}  // namespace

model::RepairReport repair(std::unique_ptr<Source> file, const Limits& limits,
                           const std::function<void(std::string_view)>& write) {
  Input input(std::move(file));
  Writer writer;
  Scanner scanner(writer, limits, Scanner::Paths::restored);
  std::vector<char> block(256 << 10);
  while (const std::size_t count = input.read(block)) {
    scanner.feed({block.data(), count});
    write(writer.text);
    writer.text.clear();
  }
  const Outline outline = scanner.finish();
  if (!outline.is_bare_array && !outline.has_events_key) {
    throw NotATrace(outline.is_blank ? "it is empty" : "it has no \"traceEvents\"");
  }
  if (outline.is_bare_array && !writer.has_phase)
    throw NotATrace("it is a list, but not of trace events");
  writer.close_all();
  write(writer.text);
  return {.events = writer.events,
          .dropped_events = outline.dropped_events,
          .changes = changes_of(input, outline)};
}

}  // namespace tracevet::trace
