#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reduce/json_text.hpp"
#include "trace/input/input.hpp"

namespace tracevet::reduce {

struct DraftEvent {
  std::uint64_t origin = 0;  ///< Its offset in the original, which is how findings name it.
  std::string json;
  std::string noun;  ///< What to call it if its name is private: "annotation", "gemm_kernel".
};

/// A stretch of the original whose syntax is the failure, and so is not mended.
struct BrokenText {
  enum class Part : std::uint8_t {
    head,     ///< All that comes before the first event.
    event,    ///< From the start of one event to the start of the next.
    tail,     ///< From the start of the last event to the end of the file.
    whole,    ///< A file that has no events.
    packets,  ///< A whole file in Perfetto's format.
  };

  Part part = Part::whole;
  std::uint64_t origin = 0;
  std::string text;
  std::size_t spot = 0;  ///< Where in the text the fault is.
};

/// A trace that may become the output.
struct Draft {
  /// How the file is saved, which can be the failure too.
  struct Form {
    bool is_bare_array = false;
    trace::Encoding encoding = trace::Encoding::utf8;
    bool has_damaged_compression = false;
  };

  struct Rendering {
    std::string bytes;
    std::map<std::uint64_t, std::uint64_t> origins;  ///< Of the events, by their new offsets.
  };

  Form form;
  std::vector<Member> header;
  std::vector<DraftEvent> events;
  std::optional<BrokenText> broken;

  /// Each header key and each event starts a line.
  Rendering render() const;
};

std::string gzipped(std::string_view bytes);

}  // namespace tracevet::reduce
