#include "cli/outputs.hpp"

#include <algorithm>
#include <filesystem>

#include "report/format.hpp"
#include "util/file.hpp"
#include "util/masked_formats.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::cli {
namespace {

namespace fs = std::filesystem;

const report::Format& format_named(std::string_view name) {
  return util::find_named(report::formats, &report::Format::name, "format", name);
}

bool fits(const report::Format& format, const std::optional<model::Document>& kind) {
  return kind ? format.fits(*kind) : format.name == "text" || format.name == "json";
}

std::string render(const report::Format& format, const model::Document& document,
                   const report::Style& style) {
  return util::mask_report(format.name, format.render(document, style));
}

fs::path resolved(const std::string& path) {
  std::error_code unknown;
  return fs::weakly_canonical(fs::absolute(path, unknown), unknown);
}

}  // namespace

std::string Outputs::choices(const std::optional<model::Document>& kind) {
  std::vector<std::string> names;
  for (const report::Format& format : report::formats) {
    if (fits(format, kind)) names.emplace_back(format.name);
  }
  return util::join(names, ", ");
}

Outputs::Outputs(std::span<const std::string> requests, std::string_view command,
                 const std::optional<model::Document>& kind) {
  for (const std::string& request : requests) {
    const std::size_t equals = request.find('=');
    const report::Format& format = format_named(request.substr(0, equals));
    if (!fits(format, kind)) {
      throw util::Error("`tracevet {}` has no {} format; choose from {}", command, format.name,
                        choices(kind));
    }
    const std::string path = equals == std::string::npos ? "-" : request.substr(equals + 1);
    if (path != "-") {
      add_file(format, path);
    } else if (printed_.empty() || printed_ == format.name) {
      printed_ = format.name;
    } else {
      throw util::Error("standard output cannot take both {0} and {1}; use --format {1}=FILE",
                        printed_, format.name);
    }
  }
  if (printed_.empty()) printed_ = "text";
}

void Outputs::add_file(const report::Format& format, const std::string& path) {
  if (path.empty()) throw util::Error("--format {}= needs a file's name after it", format.name);
  require_unused(path);
  // A scenario or a test may import any module, and a worker that crashes cannot say which it did.
  if (const fs::path type = resolved(path).extension(); type == ".py" || type == ".so")
    util::hold_as_input(path);
  if (const fs::path folder = fs::path(path).parent_path(); !folder.empty())
    util::make_folder(folder);
  const util::AtomicFile trial(path);
  files_.push_back({&format, path});
}

bool Outputs::has_file(const std::string& path) const {
  return std::ranges::any_of(
      files_, [&](const File& file) { return resolved(file.path) == resolved(path); });
}

void Outputs::require_unused(const std::string& path) const {
  if (has_file(path))
    throw util::Error("{} is named twice; give each output its own file", util::quote(path));
}

void Outputs::protect(const std::string& input) const {
  for (const File& file : files_) {
    std::error_code unrelated;
    if (fs::equivalent(input == "-" ? "/dev/stdin" : input, file.path, unrelated)) {
      throw util::Error("{} is an input, which is never changed; name another file after {}=",
                        util::quote(file.path), file.format->name);
    }
  }
}

void Outputs::write(const model::Document& document, bool verbose) const {
  write_pages([&](const Sink& sink) { sink(document); }, verbose);
}

void Outputs::write_pages(const std::function<void(const Sink&)>& paginate, bool verbose) const {
  for (const File& file : files_) util::require_no_input(file.path);
  // Files first: a reader that closes the pipe early must not cost them.
  for (const File& file : files_) {
    const util::AtomicFile output(file.path);
    paginate([&](const model::Document& page) {
      output.write(render(*file.format, page, {.verbose = verbose}));
    });
    output.commit();
  }
  util::show_status("");
  const report::Style style{util::Palette::of(util::Stream::out), verbose};
  paginate([&](const model::Document& page) {
    util::print_verbatim(util::Stream::out, render(format_named(printed_), page, style));
  });
}

}  // namespace tracevet::cli
