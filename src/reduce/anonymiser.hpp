#pragma once

#include "model/reduction_report.hpp"
#include "reduce/oracle.hpp"
#include "reduce/public_names.hpp"

namespace tracevet::reduce {

enum class Names : std::uint8_t { hidden, kept };

/// Replaces or leaves out all in the draft that is not known to be public, and returns what the
/// failure could not do without. The oracle must have last accepted this draft.
///
/// Where names are kept, this still leaves out the header keys that are not known.
std::vector<model::PrivateText> anonymise(Draft& draft, Names names, const PublicNames& known,
                                          Oracle& oracle);

}  // namespace tracevet::reduce
