#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>

namespace tracevet::model {

/// A count, a time in nanoseconds, or a name.
using Parameter = std::variant<std::int64_t, std::string>;
using Parameters = std::map<std::string, Parameter>;

/// One way in which a test went wrong. Where no trace shows it, the rule is how the test ended:
/// `fail`, `crash`, `timeout` or `broken`.
struct Failure {
  std::string rule;
  std::string code;         ///< Which of the rule's ways to fail. The first release stored none.
  std::string expectation;  ///< The spec that was missed, or the statement that raised.
  std::uint64_t count = 0;  ///< Events at fault.
  Parameters parameters;    ///< "total", where there is one, is what `count` is a share of.
  std::string message;      ///< Derived from the above, for people. Nothing parses it.

  /// What known failures, comparisons and diffs know it by, the same in every run:
  /// "flow-paired/no-finish", "expectation/too-few kernel tid=* count=8".
  std::string id() const;
  /// The same without the expectation.
  std::string qualified_code() const;
  /// "RULE: MESSAGE"
  std::string headline() const { return rule + ": " + message; }

  /// Whether the two have one id and, if they are crashes, one function, as far as both can tell.
  bool is_like(const Failure& other) const;
  /// Whether it is further from right than one that it is like. Times do not count.
  bool is_worse_than(const Failure& other) const;

  /// 0 or empty if it has no such parameter.
  std::int64_t number(const std::string& name) const;
  std::string text(const std::string& name) const;

  bool operator==(const Failure&) const = default;
};

/// An expectation with `*` for what its scenario measured: ids, fractions and long numbers.
std::string without_measurements(std::string expectation);

}  // namespace tracevet::model
