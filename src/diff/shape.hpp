#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "model/check_report.hpp"
#include "model/difference.hpp"
#include "trace/outline.hpp"

namespace tracevet::diff {

using model::Aspect;
using Aspects = std::bitset<model::aspect_names.size()>;

inline Aspects aspects_of(std::initializer_list<Aspect> list) {
  Aspects aspects;
  for (const Aspect aspect : list) aspects.set(static_cast<std::size_t>(aspect));
  return aspects;
}

struct Options {
  Aspects aspects = Aspects().set();
  unsigned threads = 1;
};

/// How the two sides of a fact are compared.
enum class Measure : std::uint8_t {
  count,
  presence,      ///< The count varies with timing, so only whether there are any.
  own_presence,  ///< The same, but the name is a vendor's and means nothing on another back end.
  share,         ///< Of a population. A side that has none of those has nothing to say.
  word,
};

struct Fact {
  Measure measure = Measure::count;
  std::uint64_t count = 0;
  std::string population;  ///< For a share.
  std::string word;
  std::set<std::string> codes;  ///< Of the failures that the word stands for.
  std::string detail;
  bool depends_on_format = false;  ///< Perfetto files may lack it, or have it in another form.
};

/// All that should be the same in two recordings of one workload, and nothing else.
struct Shape {
  std::string backend;
  trace::Format format = trace::Format::json;
  std::map<std::pair<Aspect, std::string>, Fact> facts;
  std::map<std::string, std::uint64_t> populations;

  /// Adds to the fact's count.
  Fact& add(Aspect aspect, std::string subject, std::uint64_t count,
            Measure measure = Measure::count);
  /// Counts `population` + " " + `trait`, such as "kernels with a flow".
  Fact& add_share(Aspect aspect, const std::string& population, const std::string& trait,
                  std::uint64_t count);
  /// The worst that each rule found, and the expectations that were missed. Notes are left out:
  /// they tell of harmless oddities, which come and go.
  void add_findings(const model::TraceReport& report);
};

/// Adds to the report how two shapes differ in the chosen aspects.
void compare(const Shape& a, const Shape& b, const std::string& scope, Aspects aspects,
             model::DiffReport& report);

}  // namespace tracevet::diff
