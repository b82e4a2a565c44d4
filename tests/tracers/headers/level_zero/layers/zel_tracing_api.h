// PTI 0.10 includes Level Zero for these two handles alone.

#pragma once

using ze_command_queue_handle_t = struct _ze_command_queue_handle_t*;
using ze_context_handle_t = struct _ze_context_handle_t*;
