#pragma once

#include <array>
#include <string>
#include <string_view>

#include "model/document.hpp"
#include "report/text.hpp"
#include "util/terminal.hpp"

namespace tracevet::report {

struct Format {
  std::string_view name;
  std::string (*render)(const model::Document&, const util::Palette&);
};

inline constexpr std::array formats{
    Format{"text", render_text},
    Format{"json", [](const auto& document, const auto&) { return model::to_json_text(document); }},
};

}  // namespace tracevet::report
