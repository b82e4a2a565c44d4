#pragma once

// How JSON spells escapes and scalars, and what other spellings of them mean.

#include <string>
#include <string_view>

#include "trace/defect.hpp"

namespace tracevet::trace {

struct Escape {
  std::size_t size = 0;  ///< 0 if it is not valid. A surrogate pair is one escape.
  bool is_lone_surrogate = false;
};

/// `text` starts with a backslash.
Escape read_escape(std::string_view text);
bool has_only_valid_escapes(std::string_view content);
/// Such as `torch\nn\functional.py(12): relu`.
bool is_raw_frame_path(std::string_view content);
std::string escape_control(unsigned char byte);

struct Respelling {
  Defect defect;
  std::string json;  ///< Empty if JSON has no such value, so that it can only be kept as text.
};

/// `token` is not empty, and is not a JSON number or literal.
Respelling respell(std::string_view token);

}  // namespace tracevet::trace
