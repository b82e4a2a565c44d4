#pragma once

#include <string>
#include <string_view>

namespace tracevet::util {

/// Has the value masked from now on if the name looks like a secret's, and in any case the
/// credentials that are within it. This process's own variables need no call.
void note_variable(std::string_view name, std::string_view value);
/// Has the credentials of URLs, and the values in `API_TOKEN=...`, masked wherever else they occur.
void note_secrets_in(std::string_view text);

/// The text with `***` for each secret. JSON, XML and HTML stay well-formed. `print`, `write_file`
/// and `LogWriter` call it, so no other code has to.
std::string mask_secrets(std::string_view text);

}  // namespace tracevet::util
