#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "reduce/draft.hpp"
#include "trace/event.hpp"
#include "util/file.hpp"

namespace tracevet::reduce {

/// Some of the original's text, as strict JSON.
struct Excerpt {
  std::vector<Member> header;
  std::map<trace::EventId, std::string> events;
  std::optional<BrokenText> broken;
};

/// The file that is being reduced. A Trace keeps no text, so the file is read more than once.
class Original {
 public:
  /// "-" is standard input. A pipe is copied to a temporary file that has no name.
  explicit Original(const std::string& path);

  /// From its first byte. This must outlive the source.
  std::unique_ptr<trace::Source> open() const;

  /// The header and the events with these `ids`, which are sorted. The text around the offset
  /// `spot` is also given as it is, if its event is among them.
  Excerpt excerpt(const trace::Trace& trace, std::span<const trace::EventId> ids,
                  const trace::Limits& limits, std::optional<std::uint64_t> spot) const;

 private:
  util::File file_;
};

/// The last event to start before this offset in the text, if any does.
trace::Event event_before(const trace::Trace& trace, std::uint64_t offset);

}  // namespace tracevet::reduce
