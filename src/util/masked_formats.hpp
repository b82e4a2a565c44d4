#pragma once

#include <string>
#include <string_view>

// A secret may be a plain word, such as "failure". These mask only the free text of a document that
// tracevet made, so that it stays well-formed and opens again.

namespace tracevet::util {

/// Leaves keys, numbers, enumerations and identifiers alone.
std::string mask_json(std::string_view json);
/// `format` is a name that `--format` takes.
std::string mask_report(std::string_view format, std::string_view text);

}  // namespace tracevet::util
