#include "trace/repair.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "trace/input/input.hpp"
#include "trace/json/scanner.hpp"
#include "trace/perfetto/reader.hpp"
#include "trace/trace.hpp"
#include "util/text.hpp"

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

  /// The document itself stays open until it is known what was lost.
  void on_close() override {
    if (closers_.size() == 1) return;
    text.append("\n  ") += closers_.back();
    closers_.pop_back();
    is_first_ = false;
  }

  void on_events_key() override { start_item().append("\"traceEvents\": "); }

  void on_header_key(std::string_view key, std::string_view value) override {
    if (key.substr(1, key.size() - 2) == loss_key && value.starts_with('"')) {
      earlier_loss_ = value.substr(1, value.size() - 2);
    } else {
      start_item().append(key).append(": ").append(value);
    }
  }

  void on_event(std::string_view event, model::Place /*place*/) override {
    start_item().append(event);
    ++events;
    has_phase = has_phase || event.find("\"ph\"") != std::string_view::npos;
  }

  /// Without a record of the loss, the copy would pass for a whole trace.
  void close_all(std::vector<std::string> losses) {
    while (closers_.size() > 1) on_close();
    if (!earlier_loss_.empty()) losses.insert(losses.begin(), earlier_loss_);
    if (!losses.empty()) {
      // A bare array has no header.
      const std::string_view form =
          closers_ == "]"
              ? R"({{"ph": "M", "cat": "{}", "name": "{}", "pid": 0, "tid": 0, "ts": 0}})"
              : R"("{}": "{}")";
      start_item() += fmt::format(fmt::runtime(form), loss_key, util::join(losses, "; "));
    }
    text += fmt::format("\n{}\n", closers_);
  }

  std::string text;
  std::uint64_t events = 0;
  bool has_phase = false;

 private:
  std::string& start_item() { return text += std::exchange(is_first_, false) ? "\n  " : ",\n  "; }

  std::string closers_;
  std::string earlier_loss_;
  bool is_first_ = true;
};

std::vector<std::string> losses_of(const Input& input, const Outline& outline,
                                   std::uint64_t events) {
  std::vector<std::string> losses;
  if (outline.ends_among_events || (outline.defects[Defect::cut_short].items > 0 && events == 0))
    losses.push_back("the file ended after " + util::count_of(events, "event"));
  if (outline.dropped_events > 0)
    losses.push_back(util::count_of(outline.dropped_events, "event") + " could not be read");
  if (outline.defects[Defect::trailing_text].items > 0)
    losses.emplace_back("text after the end of the trace was dropped");
  if (!input.damage().empty() && outline.defects[Defect::cut_short].items == 0)
    losses.emplace_back("its compression was damaged");
  return losses;
}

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
  if (perfetto::is_trace(input)) {
    throw NotJson(
        "it is in Perfetto's format, and repair mends only JSON; `tracevet check` reads it as it "
        "is, up to any damage");
  }
  Writer writer;
  Scanner scanner(writer, limits, Scanner::Paths::restored);
  std::vector<char> block(64 << 10);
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
  writer.close_all(losses_of(input, outline, writer.events));
  write(writer.text);
  return {.events = writer.events,
          .dropped_events = outline.dropped_events,
          .changes = changes_of(input, outline)};
}

std::optional<std::string_view> recorded_loss(const Trace& trace) {
  if (trace.header().has(loss_key)) return trace.header().texts(loss_key).front();
  if (!trace.contents().outline.is_bare_array) return std::nullopt;
  const auto label = std::ranges::find(trace.labels(), loss_key, &Label::category);
  return label == trace.labels().end() ? std::nullopt : std::optional(label->name);
}

}  // namespace tracevet::trace
