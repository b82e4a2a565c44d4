#pragma once

#include "check/session/mismatches.hpp"
#include "check/session/session.hpp"

namespace tracevet::check {

/// Holds a trace to what the worker knows. `header` is that of `read_header`, and the trace has
/// been read with every arg.
Mismatches check_session_facts(const Session& session, const Trace& trace,
                               const model::Json& header, std::size_t most_examples);

}  // namespace tracevet::check
