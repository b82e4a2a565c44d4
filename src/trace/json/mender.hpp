#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "trace/defect.hpp"
#include "trace/json/tolerant_lexer.hpp"

namespace tracevet::trace {

/// Reads the one JSON value at the start of a text, and rewrites it as strict JSON. What is valid
/// stays byte for byte.
class Mender {
 public:
  struct Spot {
    Defect defect;
    std::size_t index;
  };

  explicit Mender(TolerantLexer& lexer) : lexer_(lexer) {}

  /// From now on, takes the backslashes in a path to a Python file as text, even where they happen
  /// to be valid escapes.
  void distrust_paths() { distrusts_paths_ = true; }

  /// Returns false if the value at `from` is beyond mending, or the text ends within it.
  /// Throws LimitPassed if it is nested too deeply.
  bool mend(std::size_t from, Position position);

  /// Where the last value ended, or where mending gave up.
  std::size_t stop() const { return at_; }
  /// The last value. Valid until the next `mend`.
  std::string_view json() const { return json_; }
  /// The first spot of each defect in the last value.
  const std::vector<Spot>& spots() const { return spots_; }

 private:
  bool value(Position position, int depth);
  bool container(char closer, int depth);
  bool member(int depth);
  bool string(Position position);
  bool bare_token(Position position);
  void escape_content(std::size_t stop);
  void quote_token(std::size_t stop, Defect defect);
  void replace(std::size_t length, std::string_view text, Defect defect);

  TolerantLexer& lexer_;
  bool distrusts_paths_ = false;
  std::size_t at_ = 0;
  std::size_t copied_ = 0;  ///< `mended_` holds the value up to here.
  std::string mended_;
  std::string_view json_;
  std::vector<Spot> spots_;
};

}  // namespace tracevet::trace
