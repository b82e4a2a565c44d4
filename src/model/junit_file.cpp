#include "model/junit_file.hpp"

#include <algorithm>

#include <pugixml.hpp>

#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::model {
namespace {

using Element = pugi::xml_node;

/// Starts the class of each case in tracevet's own files. The back end follows.
constexpr std::string_view own_class_prefix = "tracevet.";

std::string_view attribute(Element element, const char* name) {
  return element.attribute(name).value();
}

std::string first_line(std::string_view text) {
  constexpr std::size_t longest = 300;
  text = util::trim(text);
  return util::shorten(util::trim(text.substr(0, text.find('\n'))), longest);
}

/// A traceback or a log ends with what matters.
std::string last_lines(std::string_view text) {
  constexpr std::size_t longest = 8'000;
  if (text.size() > longest) {
    text.remove_prefix(text.size() - longest);
    text.remove_prefix(text.find('\n') + 1);
  }
  return std::string(util::trim(text));
}

std::string name_of_case(Element test, bool is_own) {
  const std::string_view name = attribute(test, "name");
  const std::string_view holder = attribute(test, "classname");
  if (name.empty()) return "(outside any test)";
  // ctest gives the name twice.
  if (is_own || holder.empty() || holder == name) return std::string(name);
  return fmt::format("{}.{}", holder, name);
}

Outcome failed(Element test, Element problem, Status status) {
  std::string message = first_line(attribute(problem, "message"));
  // ctest has at most one word for it, which would make all its failures one cause.
  if (message.empty() || attribute(test, "status") == "fail") {
    message = fmt::format("{} failed{}", attribute(test, "name"),
                          message.empty() || message == "Failed" ? "" : ": " + message);
  }
  Outcome outcome = Outcome::of(status, {.code = "junit", .message = std::move(message)});
  outcome.detail = last_lines(problem.text().get());
  if (outcome.detail.empty()) outcome.detail = last_lines(test.child("system-out").text().get());
  return outcome;
}

Outcome outcome_of_case(Element test) {
  const std::string_view status = attribute(test, "status");
  if (const Element failure = test.child("failure"); !failure.empty() || status == "fail")
    return failed(test, failure, Status::fail);
  if (const Element error = test.child("error"); !error.empty())
    return failed(test, error, Status::broken);

  const Element skipped = test.child("skipped");
  if (skipped.empty()) {
    const bool is_disabled = status == "disabled" || status == "notrun";
    return is_disabled ? Outcome{.status = Status::skip, .reason = "it is disabled"} : Outcome();
  }
  const std::string reason = first_line(attribute(skipped, "message"));
  // ctest writes a test that it could not start, and fails for, as skipped.
  if (status == "notrun" && !reason.starts_with("SKIP_") && reason != "Disabled")
    return failed(test, skipped, Status::broken);
  const bool was_expected = attribute(skipped, "type") == "pytest.xfail";
  return {.status = was_expected ? Status::known_fail : Status::skip, .reason = reason};
}

Result result_of_case(Element test, const JUnitFile& file) {
  constexpr int nanosecond_digits = 9;
  Result result{.scenario = name_of_case(test, file.is_own), .outcome = outcome_of_case(test)};
  result.outcome.folder = file.path;
  result.outcome.duration = std::max<util::Nanoseconds>(
      0, util::parse_scaled(attribute(test, "time"), nanosecond_digits).value_or(0));
  result.verdict = Verdict::of(result.outcome);
  const std::string_view holder = attribute(test, "classname");
  if (file.is_own && holder.starts_with(own_class_prefix)) {
    result.backend = holder.substr(own_class_prefix.size());
    const Element properties = test.parent().first_child();
    result.simulated = !properties.find_child_by_attribute("name", "simulated").empty();
  }
  return result;
}

bool counts_a_failure(const pugi::xml_document& document) {
  return !document
              .select_node(
                  "(//testsuites | //testsuite)"
                  "[@failures > 0 or @errors > 0 or failure or error]")
              .node()
              .empty();
}

}  // namespace

JUnitFile JUnitFile::parse(const std::string& path, std::string_view text) {
  pugi::xml_document document;
  if (const auto parsed = document.load_buffer(text.data(), text.size());
      parsed.status != pugi::status_ok) {
    throw util::Error("cannot read {} as JUnit XML, so it may be empty or cut short: {}",
                      util::quote(path), util::lower_case(parsed.description()));
  }
  const Element root = document.document_element();
  const std::string_view kind = root.name();
  if (kind != "testsuites" && kind != "testsuite") {
    throw util::Error("{} is no JUnit file, as it starts with {}; ctest writes one with {}",
                      util::quote(path), util::quote(kind), "--output-junit");
  }

  JUnitFile file{.path = path,
                 .is_own = kind == "testsuites" && attribute(root, "name") == "tracevet"};
  for (const pugi::xpath_node& found : document.select_nodes("//testcase")) {
    Result result = result_of_case(found.node(), file);
    // That is how pytest writes the test during which it was interrupted.
    if (attribute(found.node(), "name").empty() && !result.fails()) {
      file.damage = fmt::format("the run in {} did not finish", path);
    } else {
      file.results.push_back(std::move(result));
    }
  }
  if (counts_a_failure(document) && std::ranges::none_of(file.results, &Result::fails))
    file.damage = fmt::format("{} counts a failure, and has no test that failed", path);
  return file;
}

bool is_xml(std::string_view text) {
  using namespace std::string_view_literals;
  // White space, the byte-order marks, and the other half of a character in UTF-16.
  const std::size_t first = text.find_first_not_of(" \t\r\n\xef\xbb\xbf\xfe\xff\0"sv);
  return first != std::string_view::npos && text[first] == '<';
}

}  // namespace tracevet::model
