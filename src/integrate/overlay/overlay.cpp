#include "integrate/overlay/overlay.hpp"

#include <algorithm>

#include "integrate/git.hpp"
#include "integrate/overlay/binding.hpp"
#include "integrate/overlay/headers.hpp"
#include "integrate/overlay/library.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/sha256.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

constexpr const char* preload = "LD_PRELOAD";

/// The loader splits LD_PRELOAD at the first two, and expands the third.
bool can_be_preloaded(const fs::path& path) {
  return path.native().find_first_of(" :$") == std::string::npos;
}

Installation find_pytorch(const std::string& python) {
  Installation pytorch = locate_pytorch(python, util::Supervisor());
  if (const auto problem = pytorch.unfit_for_overlay(python)) {
    throw util::Error("cannot overlay Kineto, as {}{}", *problem,
                      pytorch.problem.empty() ? "; use `tracevet integrate`" : "");
  }
  return pytorch;
}

fs::path matching_headers(const fs::path& named, const Installation& pytorch) {
  fs::path headers = find_header_folder(named);
  PublicHeaders(pytorch.headers).require_same(headers);
  return headers;
}

fs::path built_library(const fs::path& named) {
  std::error_code unknown;
  fs::path path = fs::canonical(named, unknown);
  if (!unknown) return path;
  throw util::Error("the headers match PyTorch's, but {} cannot be opened: {}; build it",
                    util::quote(named.native()), unknown.message());
}

/// A library that has been found fit to stand in for the Kineto of a PyTorch.
class Overlay {
 public:
  Overlay(const backend::Registry& registry, const OverlayOptions& overlay,
          const suite::RunOptions& options)
      : registry_(registry),
        pytorch_(find_pytorch(options.python)),
        headers_(matching_headers(overlay.headers, pytorch_)),
        path_(built_library(overlay.library)),
        library_(path_) {
    if (fs::equivalent(headers_, pytorch_.headers)) {
      notices_.push_back({model::Severity::warning,
                          "--kineto-headers names PyTorch's own headers, so nothing shows that "
                          "the candidate was built from the same"});
    }
    for (const std::string& name : options.backends) require_backend(registry.named(name));
    refuse_pytorch_itself();
    util::hold_as_input(path_);

    candidate_ = {.route = "overlay",
                  .path = path_,
                  .sha256 = util::sha256_of_file(path_),
                  .commit = commit_of(headers_)};
    environment_ = options.environment;
    const std::string earlier = variable(preload);
    // After what the user preloads, since a sanitizer's runtime must come first.
    environment_[preload] = (earlier.empty() ? "" : earlier + ":") + preloadable_path().native();
    options.on_activity("proving that PyTorch binds to " + overlay.library);
    prove_binding(path_, pytorch_, options.python, environment_);
  }

  /// The options of a run that uses this library, and records it.
  suite::RunOptions apply(suite::RunOptions options) const {
    options.environment = environment_;
    options.on_probed = [this](const model::Facts&, const std::vector<std::string>& backends) {
      for (const std::string& name : backends) require_backend(registry_.named(name));
    };
    options.amend = [this, amend = options.amend](model::RunReport report) {
      report.facts.kineto = candidate_;
      std::ranges::copy(notices_, std::back_inserter(report.notices));
      return amend(std::move(report));
    };
    return options;
  }

  void require_unchanged() const {
    if (util::sha256_of_file(path_) == candidate_.sha256) return;
    throw util::Error("{} changed during the run, so the results are of no one library; run again",
                      util::quote(path_.native()));
  }

 private:
  /// Empty unless a checkout tracks the headers, as one that merely holds an installed copy does
  /// not.
  static std::string commit_of(const fs::path& headers) {
    const Git git(headers);
    if (!git.try_ask({"ls-files", "--error-unmatch", "libkineto.h"})) return "";
    return git.try_ask({"rev-parse", "--verify", "HEAD"}).value_or("");
  }

  void refuse_pytorch_itself() const {
    if (!fs::equivalent(path_, pytorch_.library)) return;
    throw util::Error("{} is PyTorch's own library; give --kineto the one that you built",
                      util::quote(path_.native()));
  }

  void require_backend(const backend::Profile& profile) const {
    const util::Globs& symbols = profile.integration.kineto_symbols;
    if (!symbols.empty() && !library_.exports(symbols)) {
      throw util::Error(
          "{} lacks the {} back end, as it exports nothing like {}; build Kineto for {}, or name "
          "another with --backend",
          util::quote(path_.native()), profile.name, symbols.front(), profile.name);
    }
    if (profile.torch && profile.torch->environment.contains(preload)) {
      throw util::Error(
          "the {} profile sets {}, which would displace {}; set it in the shell instead",
          profile.name, preload, util::quote(path_.native()));
    }
  }

  /// A link to its folder, where that is enough, keeps the meaning of $ORIGIN in its search path.
  fs::path preloadable_path() const {
    if (can_be_preloaded(path_)) return path_;
    const fs::path link = links_.path() / "kineto";
    const bool is_plain_name = can_be_preloaded(path_.filename());
    fs::create_symlink(is_plain_name ? path_.parent_path() : path_, link);
    return is_plain_name ? link / path_.filename() : link;
  }

  const backend::Registry& registry_;
  Installation pytorch_;
  fs::path headers_;  ///< Checked first, so that one learns which commit to build before building.
  fs::path path_;
  SharedLibrary library_;
  util::TemporaryFolder links_;
  model::Candidate candidate_;
  Variables environment_;
  std::vector<model::Notice> notices_;
};

}  // namespace

model::RunReport run_overlaid(const backend::Registry& registry, const OverlayOptions& overlay,
                              const suite::RunOptions& options, const Job& job) {
  if (overlay.library.empty() && overlay.headers.empty()) return job(options);
  if (overlay.library.empty() || overlay.headers.empty())
    throw util::Error("an overlay needs both --kineto LIB and --kineto-headers DIR");
  const Overlay library(registry, overlay, options);
  suite::RunOptions overlaid = library.apply(options);
  overlaid.repeat.insert(overlaid.repeat.end(),
                         {"--kineto", overlay.library, "--kineto-headers", overlay.headers});
  model::RunReport report = job(overlaid);
  library.require_unchanged();
  return report;
}

}  // namespace tracevet::integrate
