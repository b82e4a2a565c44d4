#include "cli/conclusion.hpp"

#include <set>

#include "util/text.hpp"

namespace tracevet::cli {

ExitStatus conclude(const Context& context, model::Results results) {
  const model::Summary summary = std::visit([](const auto& it) { return summarise(it); }, results);
  context.show(as_document(std::move(results)));
  std::set<std::string> told;
  for (const model::Gap& gap : summary.missing) {
    if (gap.untested && told.insert(gap.reason).second) complain(util::printable(gap.reason));
  }
  for (const model::Notice& notice : summary.notices) {
    if (notice.untested) complain(util::printable(notice.message));
  }
  return summary.exit_status();
}

}  // namespace tracevet::cli
