#include "check/session/forms.hpp"

#include <array>

#include "config/table.hpp"
#include "util/embedded.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::check {
namespace {

constexpr std::array<std::string_view, 3> time_names{"span", "start", "end"};

std::optional<Pattern> parse_pattern(const config::Table& table, std::string_view key) {
  const auto text = table.string(key);
  if (!text) return std::nullopt;
  return table.located(key, [&] { return Pattern(*text); });
}

FieldPatterns parse_fields(const config::Table& table) {
  FieldPatterns fields;
  for (const std::string& key : table.keys()) {
    for (const std::string& text : table.texts(key))
      fields[key].push_back(table.located(key, [&] { return Pattern(text); }));
  }
  return fields;
}

RowForm parse_row(std::string role, const config::Table& table) {
  table.allow_only({"pid", "tid", "unprofiled_tid", "one_for_each", "thread_name",
                    "thread_sort_index", "process_name", "process_labels", "process_sort_index"});
  RowForm row{.role = std::move(role),
              .pid = parse_pattern(table, "pid").value_or(Pattern()),
              .tid = parse_pattern(table, "tid"),
              .unprofiled_tid = parse_pattern(table, "unprofiled_tid"),
              .one_for_each = parse_pattern(table, "one_for_each")};
  for (const std::string& key : table.keys()) {
    if (key.starts_with("thread_") || key.starts_with("process_"))
      row.names[key] = parse_pattern(table, key).value_or(Pattern());
  }
  return row;
}

EventForm parse_event(const config::Table& table, const config::Table& rows) {
  table.allow_only({"entries", "category", "name", "row", "args", "at", "starts_flow",
                    "finishes_flow", "correlated", "on_request", "needs_work"});
  const std::string row = table.string("row").value_or("");
  if (!rows.has(row)) table.fail("row", "there is no such row");
  return {.entries = table.strings("entries"),
          .category = table.string("category").value_or(""),
          .name = parse_pattern(table, "name").value_or(Pattern("{name}")),
          .row = parse_row(row, rows.table(row)),
          .args = parse_fields(table.table("args")),
          .time = util::parse_enum<EventForm::Time>(time_names, "time",
                                                    table.string("at").value_or("span")),
          .starts_flow = table.strings("starts_flow"),
          .finishes_flow = table.boolean("finishes_flow").value_or(false),
          .is_correlated = table.boolean("correlated").value_or(true),
          .is_on_request = table.boolean("on_request").value_or(false),
          .needs_work = table.boolean("needs_work").value_or(false)};
}

Words parse_words(const config::Table& tables) {
  Words words;
  for (const std::string& name : tables.keys()) {
    const config::Table table = tables.table(name);
    for (const std::string& word : table.keys())
      words[name][word] = table.string(word).value_or("");
  }
  return words;
}

std::pair<std::int64_t, std::int64_t> parse_release(std::string_view text) {
  const std::size_t dot = text.find('.');
  return {util::parse_integer(text.substr(0, dot)).value_or(0),
          util::parse_integer(text.substr(dot + 1)).value_or(0)};
}

}  // namespace

TracerForms TracerForms::of(const std::string& tracer) {
  const std::string path = "backends/tracers/" + tracer + ".toml";
  const auto files = util::embedded_files();
  const auto file = std::ranges::find(files, path, &util::EmbeddedFile::path);
  if (file == files.end()) throw util::Error("there is no tracer {}", util::quote(tracer));

  const auto table = config::Table::parse(std::string(file->content), path);
  table.allow_only({"since", "header", "device", "span", "words", "rows", "events"});
  TracerForms forms{.since = parse_release(table.string("since").value_or("")),
                    .header = parse_fields(table.table("header")),
                    .device = parse_fields(table.table("device")),
                    .span = table.table("span").string("name").value_or(""),
                    .counted = table.table("span").strings("counts"),
                    .words = parse_words(table.table("words"))};
  for (const config::Table& event : table.tables("events"))
    forms.events.push_back(parse_event(event, table.table("rows")));
  return forms;
}

}  // namespace tracevet::check
