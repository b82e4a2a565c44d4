#include <algorithm>
#include <filesystem>
#include <iterator>
#include <set>

#include "cli/conclusion.hpp"
#include "model/junit_file.hpp"
#include "model/merge.hpp"
#include "util/file.hpp"
#include "util/text.hpp"

namespace tracevet::cli {
namespace {

namespace fs = std::filesystem;

class Report final : public Command {
 public:
  std::string_view summary() const override {
    return "Merge results and JUnit files into one verdict, and name what is missing";
  }
  std::optional<model::Document> shows() const override { return model::Summary(); }

  void declare(Arguments& arguments) override {
    arguments.texts("results", "RESULTS", paths_,
                    "Files of JSON results or of JUnit XML, or folders to search for both",
                    Arguments::Need::required);
    arguments.texts("--expect-backends", "NAMES", expected_,
                    "Fail unless each of these has results");
  }

  ExitStatus run(const Context& context) override {
    const std::vector<std::string> expected = util::split_commas(expected_);
    if (!expected_.empty() && expected.empty())
      throw util::Error("--expect-backends names no back end; name one, or leave it out");
    for (const std::string& path : paths_) {
      for (const std::string& file : files_of(path)) {
        if (is_new(file)) read(file, file != path && context.outputs.has_file(file));
      }
    }
    std::ranges::move(model::parts_of(std::move(junit_files_), parts_), std::back_inserter(parts_));
    // One job that died must not cost the report on the others.
    return conclude(context, model::merge(parts_, expected));
  }

 private:
  /// A path that holds no results is kept, for reading it to say so.
  static std::vector<std::string> files_of(const std::string& path) {
    std::error_code unknown;
    if (!fs::is_directory(path, unknown)) return {path};
    const std::vector<std::string> found = model::find_results(path);
    return found.empty() ? std::vector{path} : found;
  }

  bool is_new(const std::string& file) {
    std::error_code unknown;
    const fs::path identity = fs::canonical(file, unknown);
    return seen_.insert(unknown ? fs::path(file) : identity).second;
  }

  /// A merged report that is found where this one goes is the same command's last.
  void read(const std::string& file, bool is_output) {
    try {
      const std::string text = model::read_results_text(file);
      if (file.ends_with(".xml") || model::is_xml(text))
        return add_junit(model::JUnitFile::parse(file, text), is_output);
      model::Results results = model::results_in(text, file);
      if (is_output && std::holds_alternative<model::Summary>(results))
        return util::release_input(file);
      parts_.push_back(model::Part::of(file, std::move(results)));
    } catch (const util::Error& error) {
      parts_.push_back(
          {.path = file, .summary = {.missing = {{.reason = error.what(), .untested = true}}}});
    }
  }

  void add_junit(model::JUnitFile file, bool is_output) {
    if (is_output && file.is_own) return util::release_input(file.path);
    junit_files_.push_back(std::move(file));
  }

  std::vector<std::string> paths_;
  std::vector<std::string> expected_;
  std::set<fs::path> seen_;
  std::vector<model::Part> parts_;
  std::vector<model::JUnitFile> junit_files_;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<Report>(); }

}  // namespace tracevet::cli
