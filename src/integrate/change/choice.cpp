#include "integrate/change/choice.hpp"

#include "integrate/overlay/headers.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

Choice choose_overlay(const Settings& settings, const Change& change, const WorkTree& tree,
                      const fs::path& installed) {
  const fs::path within =
      find_header_folder(settings.candidate).lexically_relative(settings.candidate);
  PublicHeaders headers(installed);
  const auto differing_in = [&](const std::string& version) {
    return headers.differing_in(tree.git(), version, within);
  };
  const std::string before = tree.tree_without(change);
  const std::string after = tree.tree_with(change);
  const std::vector<std::string> differing = differing_in(after);
  if (differing.empty()) {
    return OverlayPlan{.before = differing_in(before).empty() ? before : "",
                       .after = after,
                       .headers = within,
                       .reason = "the candidate's public headers match the installed PyTorch's"};
  }

  const std::string mismatch = fmt::format("the candidate differs from the installed PyTorch in {}",
                                           util::list_some(differing));
  const auto obstacle = [&](const std::string& reason) {
    return Obstacle{reason, util::join(headers.places(settings.candidate / within), "\n")};
  };
  const char* if_shallow =
      Git(settings.candidate).ask({"rev-parse", "--is-shallow-repository"}) == "true"
          ? "; the clone is shallow, so try `git fetch --unshallow`"
          : "";
  if (before == after)
    return obstacle(mismatch + ", and has no change to apply to another commit" + if_shallow);
  const auto match = headers.newest_match(settings.candidate, within);
  if (!match) return obstacle(mismatch + ", and so does every commit in its checkout" + if_shallow);

  const WorkTree::Applied applied = tree.apply(before, after, match->tree);
  if (!applied.conflicts.empty()) {
    return obstacle(
        fmt::format("{}, and its change to {} does not apply to {}, whose headers match", mismatch,
                    util::list_some(applied.conflicts), match->description));
  }
  if (const auto altered = differing_in(applied.tree); !altered.empty())
    return obstacle("the change itself alters the public header " + util::list_some(altered));
  return OverlayPlan{
      .before = match->tree,
      .after = applied.tree,
      .applied_to = match->commit,
      .headers = within,
      .reason = fmt::format("the change applies to {}, whose public headers match the installed "
                            "PyTorch's; what is tested is that commit with the change, and not "
                            "your checkout, which differs in {}",
                            match->description, util::list_some(differing)),
      .left_out = applied.left_out};
}

}  // namespace tracevet::integrate
