// Feeds any bytes to the reader, all rules and repair. Run it with `./dev fuzz`.

#include <cstdint>
#include <cstdlib>

#include "../support/invariants.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const std::size_t piece_size = 16 + (size * 31 % 400);
  const std::string_view broken = tracevet::invariants::first_broken(bytes, piece_size, 1);
  if (!broken.empty()) {
    fmt::print(stderr, "broken invariant: {}\n", broken);
    std::abort();
  }
  return 0;
}
