#pragma once

#include <string_view>

#include "model/results_file.hpp"

namespace tracevet::model {

/// The inverse of `to_json_text`, for documents that hold results. Throws Error with the reason.
Results parse_results(std::string_view text);

}  // namespace tracevet::model
