#pragma once

// Checks PyTorch profiler traces from C++ tests. It needs C++17, and only the standard library.

#include <cstdint>
#include <iosfwd>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace tracevet {

/// The job cannot be done: no such file, not a trace, a misspelt expectation, bad settings.
/// What is merely wrong with a trace is in a Report.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One thing that is wrong with a trace, however many events show it.
struct Finding {
  enum class Severity : std::uint8_t { error, warning, note };

  std::string rule;  ///< "expectation" for a missed one.
  Severity severity = Severity::error;
  std::uint64_t count = 0;  ///< Events at fault.
  std::string message;
};

/// A verdict that can explain itself: `EXPECT_TRUE(report) << report;`
struct Report {
  bool ok = false;
  std::vector<Finding> findings;  ///< A comparison has none.
  std::string text;               ///< What the command would print.

  explicit operator bool() const { return ok; }
};

std::ostream& operator<<(std::ostream& stream, const Report& report);

/// What does not apply to an event is empty.
struct Event {
  std::string kind;  ///< "op", "kernel", "runtime-call" and so on.
  std::string name;
  std::string category;
  std::string kernel_class;
  std::string op;      ///< The innermost operator that led to it.
  std::string launch;  ///< The call that ran it on the device.
  std::string pid;
  std::string tid;
  std::int64_t start_ns = 0;
  std::int64_t duration_ns = 0;
  std::map<std::string, std::string> args;  ///< A string's content, or else the value's JSON.
};

/// A trace in memory. It is cheap to copy, and safe to share between threads.
/// Every member may throw Error.
class Trace {
 public:
  /// Plain, gzip or zstd. `config` names a tracevet.toml; without it, the defaults apply.
  explicit Trace(const std::string& path, const std::string& config = {});

  /// "cpu", "cuda", "rocm" and so on.
  std::string backend() const;

  /// Applies the rules to every event.
  [[nodiscard]] Report check() const;
  /// Judges one expectation, such as "op name=aten::mm each kernel class=gemm", and no rule.
  /// A miss shows what was there instead.
  [[nodiscard]] Report expect(const std::string& spec) const;
  /// The events that a selection such as "kernel dur>1ms" matches, by start.
  [[nodiscard]] std::vector<Event> events(const std::string& selection) const;
  /// Is `ok` if the two have the same structure, whatever their ids and times.
  [[nodiscard]] Report compare(const Trace& other) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace tracevet
