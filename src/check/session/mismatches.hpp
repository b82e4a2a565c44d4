#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "check/rule.hpp"

namespace tracevet::check {

/// Collects the ways in which a trace departs from what a run knows. Those with one code and one
/// subject, such as "kernel grid", make one finding, whose id ends in that subject.
class Mismatches {
 public:
  Mismatches(std::string_view rule, std::size_t most_examples)
      : rule_(rule), most_examples_(most_examples) {}

  /// The code must outlive this. The event may be none.
  void add(const Code& code, const std::string& subject, Event event, const std::string& detail);
  void add_checked(std::uint64_t count = 1) { checked_ += count; }

  void append_to(model::TraceReport& report) const;

 private:
  struct Group {
    const Code* code = nullptr;
    std::uint64_t count = 0;
    std::vector<model::Example> examples;
  };

  std::string_view rule_;
  std::size_t most_examples_;
  std::uint64_t checked_ = 0;
  std::map<std::pair<std::string_view, std::string>, Group> groups_;
};

}  // namespace tracevet::check
