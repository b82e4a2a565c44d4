#include "reduce/draft.hpp"

#include "util/gzip.hpp"

namespace tracevet::reduce {
namespace {

std::string saved_as(const Draft::Form& form, std::string text) {
  if (form.encoding == trace::Encoding::utf8_with_mark) text.insert(0, "\xef\xbb\xbf");
  if (form.encoding == trace::Encoding::utf16) {
    // A draft's strings have been escaped to ASCII by the time that it is written.
    std::string wide = "\xff\xfe";
    for (const char character : text)
      wide.append({(character & 0x80) != 0 ? '?' : character, '\0'});
    text = std::move(wide);
  }
  if (form.has_damaged_compression) {
    constexpr std::size_t trailer = 8;  // It starts with the checksum.
    text = gzipped(text);
    text[text.size() - trailer] ^= 1;
  }
  return text;
}

}  // namespace

Draft::Rendering Draft::render() const {
  using Part = BrokenText::Part;
  const auto is_broken = [&](Part part) { return broken && broken->part == part; };
  if (is_broken(Part::whole) || is_broken(Part::packets))
    return {.bytes = saved_as(form, broken->text)};

  std::string keys;
  for (const auto& [key, value] : header) keys += "\n" + json_string(key) + ": " + value + ",";
  const bool is_array = form.is_bare_array && (header.empty() || broken);
  std::string text = is_array ? "[" : "{" + keys + "\n\"traceEvents\": [";
  if (is_broken(Part::head)) text = broken->text;

  Rendering rendering;
  std::string_view separator = "\n";
  for (const DraftEvent& event : events) {
    text += separator;
    rendering.origins[text.size()] = event.origin;
    // Broken text runs up to what follows the event, and so has its own separator.
    const bool is_raw = broken && !is_broken(Part::head) && event.origin == broken->origin;
    text += is_raw ? broken->text : event.json;
    separator = is_raw ? "" : ",\n";
  }
  if (!is_broken(Part::tail)) {
    text += "\n]";
    if (is_broken(Part::head) && !is_array && !keys.empty())
      text += "," + keys.substr(0, keys.size() - 1);
    text += is_array ? "\n" : "}\n";
  }
  rendering.bytes = saved_as(form, std::move(text));
  return rendering;
}

std::string gzipped(std::string_view bytes) {
  util::GzipWriter writer;
  const std::string body = writer.add(bytes);
  return body + writer.finish();
}

}  // namespace tracevet::reduce
