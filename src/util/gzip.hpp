#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace tracevet::util {

/// Compresses one stream, a part at a time.
class GzipWriter {
 public:
  GzipWriter();
  GzipWriter(const GzipWriter&) = delete;
  GzipWriter& operator=(const GzipWriter&) = delete;
  ~GzipWriter();

  // Each returns the next bytes of the file.
  std::string add(std::string_view text);
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tracevet::util
