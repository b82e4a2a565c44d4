#include "ci/workflow/yaml.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "util/regex.hpp"
#include "util/text.hpp"

namespace tracevet::ci {
namespace {

constexpr std::size_t step = 2;

/// Leaves the quotes off only what no version of YAML reads as anything but this string.
std::string scalar(std::string_view text) {
  static const util::Regex plain(R"(^(\.?/|\.[a-z]+/|[A-Za-z_$])[ -~]*$)");
  static const util::Regex special(R"((?i)^(y|n|yes|no|on|off|true|false|null)$|: | #|[: ]$)");
  if (plain.is_found_in(text) && !special.is_found_in(text)) return std::string(text);
  return nlohmann::json(text).dump();
}

}  // namespace

Yaml Yaml::leaf(Kind kind, std::string text) {
  Yaml value;
  value.kind_ = kind;
  value.text_ = std::move(text);
  return value;
}

Yaml Yaml::text(std::string_view text) {
  const bool is_block = text.ends_with('\n') && !text.ends_with("\n\n") &&
                        text.find_first_not_of(" \t\n") == 0 &&
                        text.find('\r') == std::string::npos;
  return is_block ? leaf(Kind::block, std::string(text)) : leaf(Kind::word, scalar(text));
}

Yaml Yaml::number(std::int64_t number) { return leaf(Kind::word, std::to_string(number)); }

Yaml Yaml::boolean(bool value) { return leaf(Kind::word, value ? "true" : "false"); }

Yaml Yaml::nothing() { return leaf(Kind::word, ""); }

Yaml Yaml::list(std::vector<Yaml> items) {
  Yaml value = leaf(Kind::list, "");
  value.children_ = std::move(items);
  return value;
}

Yaml Yaml::texts(const std::vector<std::string>& items) {
  std::vector<Yaml> values(items.size());
  std::ranges::transform(items, values.begin(), text);
  return list(std::move(values));
}

Yaml& Yaml::add(std::string_view key, Yaml value) {
  // GitHub reads YAML 1.2, and everyone writes its key `on` bare.
  value.key_ = key == "on" ? std::string(key) : scalar(key);
  children_.push_back(std::move(value));
  return *this;
}

Yaml& Yaml::set_apart(std::string_view comment) {
  children_.back().is_apart_ = true;
  children_.back().comment_ = util::printable(comment);
  return *this;
}

std::string Yaml::dump() const {
  std::string out;
  write_children(out, 0);
  return out;
}

/// What follows a colon or a dash.
void Yaml::write_value(std::string& out, std::size_t indent) const {
  if (kind_ == Kind::word) {
    out += (text_.empty() ? "" : " ") + text_ + '\n';
  } else if (kind_ == Kind::block) {
    out += " |\n";
    for (const std::string_view line : util::lines_of(text_))
      out.append(line.empty() ? 0 : indent, ' ').append(line) += '\n';
  } else if (children_.empty()) {
    out += kind_ == Kind::list ? " []\n" : " {}\n";
  } else {
    out += '\n';
    write_children(out, indent);
  }
}

void Yaml::write_children(std::string& out, std::size_t indent) const {
  for (const Yaml& child : children_) {
    if (child.is_apart_ && &child != children_.data()) out += '\n';
    if (!child.comment_.empty()) out.append(indent, ' ') += "# " + child.comment_ + '\n';
    if (kind_ == Kind::list && child.kind_ == Kind::mapping && !child.children_.empty()) {
      const std::size_t start = out.size();
      child.write_children(out, indent + step);
      out[start + indent] = '-';
    } else {
      out.append(indent, ' ') += kind_ == Kind::list ? "-" : child.key_ + ':';
      child.write_value(out, indent + step);
    }
  }
}

}  // namespace tracevet::ci
