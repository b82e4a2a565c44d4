#include "reduce/original.hpp"

#include <cerrno>
#include <ranges>

#include <re2/re2.h>
#include <unistd.h>

#include "trace/json/scanner.hpp"

namespace tracevet::reduce {
namespace {

using trace::EventId;

constexpr std::size_t block_size = 256 << 10;

util::File seekable(util::File file) {
  if (file.size() > 0) return file;
  const util::TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "input";
  const util::File writer = util::File::create(path);
  util::File reader = util::File::open(path);
  util::remove_scratch(folder.path());  // Before it is filled, so that no kill leaves a copy.
  std::vector<char> block(block_size);
  while (const std::size_t count = file.read(block)) writer.write({block.data(), count});
  return reader;
}

class FileFromStart final : public trace::Source {
 public:
  explicit FileFromStart(const util::File& file) : descriptor_(file.descriptor()) {}

  std::size_t read(std::span<char> into) override {
    const ssize_t count = pread(descriptor_, into.data(), into.size(), offset_);
    if (count < 0) util::fail_to("read", "the trace", errno);
    offset_ += count;
    return count;
  }

 private:
  int descriptor_;
  off_t offset_ = 0;
};

/// Cuts stretches out of a text, in order.
class TextCutter {
 public:
  explicit TextCutter(std::unique_ptr<trace::Source> file) : input_(std::move(file)) {}

  std::string cut(std::uint64_t start, std::uint64_t end) {
    std::string text;
    while (offset_ < end) {
      if (rest_.empty()) rest_ = {block_.data(), input_.read(block_)};
      if (rest_.empty()) break;
      const std::string_view part = rest_.substr(0, (offset_ < start ? start : end) - offset_);
      if (offset_ >= start) text += part;
      offset_ += part.size();
      rest_.remove_prefix(part.size());
    }
    return text;
  }

 private:
  trace::Input input_;
  std::vector<char> block_ = std::vector<char>(block_size);
  std::string_view rest_;
  std::uint64_t offset_ = 0;
};

/// Mends the stretches. Together they are a trace, since each ends where an event starts.
class ExcerptReader final : private trace::ScanListener {
 public:
  ExcerptReader(Excerpt& excerpt, const trace::Limits& limits)
      : excerpt_(excerpt), scanner_(*this, limits) {}

  void add(std::string_view text, trace::Event first) {
    if (first) ids_[size_] = first.id();
    size_ += text.size();
    scanner_.feed(text);
  }

  void finish() { scanner_.finish(); }

 private:
  void on_header_key(std::string_view key, std::string_view value) override {
    excerpt_.header.push_back({text_of_string(key), std::string(value)});
  }

  void on_event(std::string_view event, model::Place place) override {
    if (const auto id = ids_.find(place.offset); id != ids_.end())
      excerpt_.events[id->second] = event;
  }

  Excerpt& excerpt_;
  trace::Scanner scanner_;
  std::map<std::uint64_t, EventId> ids_;
  std::uint64_t size_ = 0;
};

/// Once mended, the bytes that broke the file's syntax would count as garbled names.
void drop_mended_bytes(const trace::DefectLog& defects, Excerpt& excerpt) {
  if (defects[trace::Defect::bad_encoding].items == 0 &&
      defects[trace::Defect::control_character].items == 0)
    return;
  static const RE2 mended(R"(([^\\](?:\\\\)*)(?:\\ufffd|\\u00[01][0-9a-f])+)");
  for (auto& [id, json] : excerpt.events) RE2::GlobalReplace(&json, mended, R"(\1?)");
}

BrokenText::Part part_from(const trace::Trace& trace, trace::Event first) {
  using enum BrokenText::Part;
  if (!first) return trace.size() == 0 ? whole : head;
  return first.id() + 1 == trace.size() ? tail : event;
}

}  // namespace

Original::Original(const std::string& path) : file_(seekable(util::File::open(path))) {}

std::unique_ptr<trace::Source> Original::open() const {
  return std::make_unique<FileFromStart>(file_);
}

Excerpt Original::excerpt(const trace::Trace& trace, std::span<const EventId> ids,
                          const trace::Limits& limits, std::optional<std::uint64_t> spot) const {
  Excerpt excerpt;
  TextCutter cutter(open());
  ExcerptReader reader(excerpt, limits);
  const auto take_from = [&](trace::Event first) {
    const EventId next = first ? first.id() + 1 : 0;
    const std::uint64_t start = first ? first.place().offset : 0;
    // What follows the end of a trace may be of any length.
    const std::uint64_t end = next < trace.size() ? trace[next].place().offset
                                                  : start + (2 * (limits.event_megabytes << 20U));
    const std::string text = cutter.cut(start, end);
    reader.add(text, first);
    if (spot && event_before(trace, *spot) == first)
      excerpt.broken = {part_from(trace, first), start, text, *spot - start};
  };

  take_from({});
  for (const EventId id : ids) take_from(trace[id]);
  // The header may go on after the last event.
  if (trace.size() > 0 && (ids.empty() || ids.back() + 1 < trace.size()))
    take_from(trace[trace.size() - 1]);
  reader.finish();
  drop_mended_bytes(trace.contents().outline.defects, excerpt);
  return excerpt;
}

trace::Event event_before(const trace::Trace& trace, std::uint64_t offset) {
  const auto ids = std::views::iota(EventId{0}, trace.size());
  const auto next = std::ranges::partition_point(
      ids, [&](EventId id) { return trace[id].place().offset < offset; });
  return next == ids.begin() ? trace::Event() : trace[next[-1]];
}

}  // namespace tracevet::reduce
