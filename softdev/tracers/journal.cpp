#include "tracers/journal.hpp"

#include <atomic>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <mutex>

#include <cxxabi.h>
#include <unistd.h>

namespace softdev {
namespace {

std::atomic<bool> is_journal_open = false;
std::mutex journal_mutex;

/// Never destroyed: a stream may finish its work as the process exits.
std::string& journal_text() {
  static auto* const text = new std::string;
  return *text;
}

void append_quoted(std::string& json, std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  json += '"';
  for (const char each : text) {
    const auto byte = static_cast<unsigned char>(each);
    if (byte < ' ' || each == '"' || each == '\\') {
      json.append("\\u00").append({digits[byte / 16], digits[byte % 16]});
    } else {
      json += each;
    }
  }
  json += '"';
}

std::string head_of(std::string_view type, std::string_view name, Interval time) {
  std::string json = R"({"ph":"X","cat":")";
  append_quoted(json.append(type).append(R"(","name":)"), name);
  // A trace counts in microseconds.
  json.append(R"(,"ts":)").append(std::to_string(time.start)).append("e-3");
  json.append(R"(,"dur":)").append(std::to_string(time.end - time.start)).append("e-3");
  return json;
}

std::string_view word_for(Memory memory) {
  if (memory == Memory::device) return "device";
  return memory == Memory::pinned ? "pinned" : "pageable";
}

std::string_view direction_of(const Record& copy) {
  if (copy.from.memory != Memory::device) return "upload";
  if (copy.to.memory != Memory::device) return "download";
  return copy.is_peer_copy() ? "peer" : "local";
}

}  // namespace

Entry::Entry(std::string_view type, std::string_view name)
    : json_(head_of(type, name, {}) + R"(,"pid":0,"tid":0,"args":{)") {}

Entry::Entry(std::string_view type, std::string_view name, const Record& record)
    : json_(head_of(type, name, {record.wall.start.earliest, record.wall.end.latest})) {
  const bool is_call = record.kind == RecordKind::call;
  json_.append(R"(,"pid":)").append(std::to_string(is_call ? getpid() : record.device));
  json_.append(R"(,"tid":)").append(std::to_string(is_call ? gettid() : record.stream));
  json_.append(R"(,"args":{)");

  const WallTimes& wall = record.wall;
  set("start_slack", wall.start.latest - wall.start.earliest);
  set("end_slack", wall.end.latest - wall.end.earliest);
  set("correlation", record.correlation).set("device", record.device);
  if (!is_call) set("launched", wall.called);
  if (record.kind == RecordKind::memset) set("bytes", record.bytes);
  if (record.kind != RecordKind::copy) return;
  set("bytes", record.bytes).set("direction", direction_of(record));
  set("from", word_for(record.from.memory)).set("to", word_for(record.to.memory));
  if (record.is_peer_copy()) {
    set("from_device", record.from.device).set("to_device", record.to.device);
  }
}

Entry& Entry::set(std::string_view key, double value) {
  std::array<char, 32> text{};  // No locale changes this one's decimal point.
  const auto written =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific);
  return set_json(key, {text.begin(), written.ptr});
}

Entry& Entry::set(std::string_view key, std::string_view text) {
  std::string json;
  append_quoted(json, text);
  return set_json(key, json);
}

Entry& Entry::set(std::string_view key, const std::array<int, 3>& extent) {
  const auto [x, y, z] = extent;
  return set_json(
      key, '[' + std::to_string(x) + ',' + std::to_string(y) + ',' + std::to_string(z) + ']');
}

Entry& Entry::set_json(std::string_view key, std::string_view json) {
  json_.append(json_.back() == '{' ? "\"" : ",\"").append(key).append("\":").append(json);
  return *this;
}

void Entry::write() const {
  if (!is_journal_open) return;
  const std::scoped_lock lock(journal_mutex);
  journal_text().append(journal_text().empty() ? "" : ",\n").append(json_).append("}}");
}

std::string_view type_of(const Record& record) {
  constexpr std::array<std::string_view, 5> types{"call", "kernel", "copy", "memset", "marker"};
  return types.at(static_cast<std::size_t>(record.kind));
}

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

#pragma GCC visibility push(default)
extern "C" {

void soft_open_journal() { is_journal_open = true; }

/// Returns the entries, with commas between them. They last until the process ends.
const char* soft_close_journal() {
  journal_machine();
  is_journal_open = false;
  const std::scoped_lock lock(journal_mutex);
  return (new std::string(std::move(journal_text())))->c_str();
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace softdev
