#pragma once

#include "check/session/journal.hpp"
#include "check/session/mismatches.hpp"

namespace tracevet::check {

/// Holds a trace to the journal of the simulated device that it was recorded on. With no session,
/// nothing is known to be due. `header` is that of `read_header`, and the trace has been read with
/// every arg.
Mismatches check_device_records(const Journal& journal, const Session* session, const Trace& trace,
                                const model::Json& header, std::size_t most_examples);

}  // namespace tracevet::check
