#include "report/html/picture.hpp"

#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "report/markup.hpp"
#include "util/text.hpp"

namespace tracevet::report::html {
namespace {

using model::Slice;

constexpr double left = 250;  // Labels are to the left of it.
constexpr double right = 590;
constexpr double lane_height = 38;
constexpr double bar_height = 14;
constexpr double thinnest_bar = 3;
constexpr double stand_in_width = 44;
constexpr std::size_t label_width = 32;

class Picture {
 public:
  explicit Picture(const model::Timeline& timeline) : timeline_(timeline) {
    for (const Slice& slice : timeline.slices)
      span_ = std::max({span_, slice.start, util::add_times(slice.start, slice.duration)});
  }

  std::string figure() const {
    std::string shapes;
    for (std::size_t index = 0; index < timeline_.slices.size(); ++index) shapes += lane(index);
    for (const model::Arrow& each : timeline_.arrows) shapes += arrow(each);
    const double bottom = lane_height * static_cast<double>(timeline_.slices.size());
    return fmt::format(
        R"(<figure><svg viewBox="0 0 600 {height}" role="img" aria-label="{words}">{shapes})"
        R"(<path class="axis" d="M{left} {bottom}v5H{right}v-5"/>)"
        R"(<text class="minor" x="{left}" y="{text}">0</text>)"
        R"(<text class="minor" x="{right}" y="{text}" text-anchor="end">{span}</text>)"
        "</svg><figcaption>{caption}</figcaption></figure>\n",
        fmt::arg("height", bottom + 24), fmt::arg("words", markup_text(in_words())),
        fmt::arg("shapes", shapes), fmt::arg("left", left), fmt::arg("right", right),
        fmt::arg("bottom", bottom), fmt::arg("text", bottom + 19),
        fmt::arg("span", util::format_duration(span_)), fmt::arg("caption", caption()));
  }

 private:
  double x_of(util::Nanoseconds time) const {
    const double part = static_cast<double>(time) / static_cast<double>(span_);
    return left + (std::clamp(part, 0.0, 1.0) * (right - left - thinnest_bar));
  }

  /// A missing event has no time, and is drawn by the one that it should be joined to.
  double start_of(std::size_t index) const {
    if (!timeline_.slices[index].missing) return x_of(timeline_.slices[index].start);
    double x = left;
    for (const auto& [from, to, missing] : timeline_.arrows) {
      if (to == index) x = x_of(timeline_.slices[from].start) + stand_in_width;
      if (from == index) x = x_of(timeline_.slices[to].start) - stand_in_width;
    }
    return std::clamp(x, left, right - stand_in_width);
  }

  static double top_of(std::size_t index) {
    return (lane_height * static_cast<double>(index)) + ((lane_height - bar_height) / 2);
  }

  static std::string name_of(const Slice& slice) {
    return slice.missing ? "no " + slice.kind : slice.name;
  }

  std::string lane(std::size_t index) const {
    const Slice& slice = timeline_.slices[index];
    const double start = start_of(index);
    const double end =
        slice.missing ? start + stand_in_width : x_of(util::add_times(slice.start, slice.duration));
    const std::string about = slice.missing
                                  ? "not in the trace"
                                  : fmt::format("{}, {}, {}", slice.kind,
                                                util::format_duration(slice.duration), slice.row);
    return fmt::format(
        R"(<g class="slice{}" data-kind="{}"><title>{}</title><path class="axis lane" d="M{} {}H{}"/>)"
        R"(<text y="{}">{}</text><text class="minor" y="{}">{}</text>)"
        R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" rx="2"/></g>)",
        slice.missing    ? " missing"
        : slice.at_fault ? " at-fault"
                         : "",
        markup_text(slice.kind), markup_text(name_of(slice)), left,
        top_of(index) + (bar_height / 2), right, top_of(index) + 5,
        markup_text(name_of(slice), label_width), top_of(index) + 19,
        markup_text(about, label_width + 8), std::min(start, end), top_of(index),
        std::max(std::abs(end - start), thinnest_bar), bar_height);
  }

  std::string arrow(const model::Arrow& arrow) const {
    const bool is_down = arrow.to > arrow.from;
    const double x1 = start_of(arrow.from) + 1;
    const double y1 = top_of(arrow.from) + (is_down ? bar_height : 0);
    const double x2 = start_of(arrow.to) + 1;
    const double y2 = top_of(arrow.to) + (is_down ? 0 : bar_height);
    const double degrees = std::atan2(y2 - y1, x2 - x1) * 180 / std::numbers::pi;
    return fmt::format(
        R"svg(<g class="arrow{0}"><path d="M{1:.1f} {2}L{3:.1f} {4}"/>)svg"
        R"svg(<polygon points="0,0 -8,-3.5 -8,3.5" transform="translate({3:.1f} {4}) rotate({5:.0f})"/></g>)svg",
        arrow.missing ? " missing" : "", x1, y1, x2, y2, degrees);
  }

  std::string caption() const {
    std::string text = "The first example, with the event at fault in red.";
    if (std::ranges::any_of(timeline_.slices, &Slice::missing)) {
      text += " What is dashed is missing from the trace.";
    } else if (std::ranges::any_of(timeline_.arrows, &model::Arrow::missing)) {
      text += " A dashed arrow is a flow that is missing from the trace.";
    }
    return text;
  }

  /// For those who cannot see it.
  std::string in_words() const {
    std::vector<std::string> parts;
    for (const Slice& slice : timeline_.slices) {
      parts.push_back(slice.missing ? name_of(slice)
                                    : fmt::format("{} {} at {} for {}", slice.kind,
                                                  util::shorten(slice.name, label_width),
                                                  util::format_duration(slice.start),
                                                  util::format_duration(slice.duration)));
    }
    return "Timeline: " + util::join(parts, "; ");
  }

  const model::Timeline& timeline_;
  util::Nanoseconds span_ = 1;
};

}  // namespace

std::string picture(const model::Timeline& timeline) { return Picture(timeline).figure(); }

}  // namespace tracevet::report::html
