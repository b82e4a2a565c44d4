#include "trace/failure.hpp"

#include <new>

#include "trace/limits.hpp"
#include "trace/outline.hpp"
#include "util/text.hpp"

namespace tracevet::trace {

std::string explain_failure(const std::string& path) {
  const std::string file = path == "-" ? "standard input" : util::quote(path);
  try {
    throw;
  } catch (const NotATrace& error) {
    return fmt::format("{} is not a trace: {}; name a file that export_chrome_trace wrote", file,
                       error.what());
  } catch (const LimitPassed& error) {
    return fmt::format("cannot read {}: {}", file, error.what());
  } catch (const util::Error& error) {
    return error.what();
  } catch (const std::bad_alloc&) {
    return fmt::format("cannot read {}: out of memory; a trace needs up to its unpacked size",
                       file);
  }
}

}  // namespace tracevet::trace
