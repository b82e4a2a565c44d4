#include "report/html/picture.hpp"

#include <cmath>

#include <fmt/format.h>

#include "report/markup.hpp"
#include "util/text.hpp"

namespace tracevet::report::html {
namespace {

using model::Slice;
using util::Nanoseconds;

constexpr double left = 236;  // Labels are to the left of it.
constexpr double right = 676;
constexpr double lane_height = 44;
constexpr double bar_height = 16;
constexpr double thinnest_bar = 3;
constexpr double head_length = 7;
constexpr double stand_in_width = 72;
constexpr std::size_t label_width = 29;

/// The time that the picture spans.
struct Window {
  Nanoseconds start = util::longest_time;
  Nanoseconds end = -util::longest_time;

  void include(const Slice& slice) {
    const Nanoseconds slice_end = util::add_times(slice.start, slice.duration);
    start = std::min({start, slice.start, slice_end});
    end = std::max({end, slice.start, slice_end});
  }
};

/// An operator may last a thousand times as long as its launch, so it is cut to what matters.
Window window_of(const model::Timeline& timeline) {
  Window whole;
  Window core;
  for (const Slice& slice : timeline.slices) {
    if (slice.missing) continue;
    whole.include(slice);
    if (slice.at_fault || (slice.kind != "op" && slice.kind != "annotation")) core.include(slice);
  }
  if (whole.start > whole.end) return {0, 1};
  if (core.start >= core.end) return {whole.start, std::max(whole.end, whole.start + 1)};
  const Nanoseconds margin = (core.end - core.start) / 2;
  return {std::max(whole.start, core.start - margin), std::min(whole.end, core.end + margin)};
}

class Picture {
 public:
  explicit Picture(const model::Timeline& timeline)
      : timeline_(timeline), window_(window_of(timeline)) {}

  std::string figure() const {
    std::string shapes = grid();
    for (std::size_t index = 0; index < timeline_.slices.size(); ++index) shapes += lane(index);
    for (const model::Arrow& each : timeline_.arrows) shapes += arrow(each);
    return fmt::format(R"(<figure><svg viewBox="0 0 700 {}" role="img" aria-label="{}">{}</svg>)"
                       "<figcaption>{}</figcaption></figure>\n",
                       bottom() + 20, markup_text(in_words()), shapes, caption());
  }

 private:
  double bottom() const { return lane_height * static_cast<double>(timeline_.slices.size()); }

  static double top_of(std::size_t index) {
    return (lane_height * static_cast<double>(index)) + ((lane_height - bar_height) / 2);
  }

  double x_of(Nanoseconds time) const {
    const double part =
        static_cast<double>(std::clamp(time, window_.start, window_.end) - window_.start) /
        static_cast<double>(window_.end - window_.start);
    return left + (part * (right - left));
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

  /// Lines at round times from the left edge.
  std::string grid() const {
    const Nanoseconds span = window_.end - window_.start;
    Nanoseconds step = 1;
    while (span / step >= 10) step *= 10;
    if (span / step >= 6) step *= 2;
    if (span / step < 2 && step > 1) step /= 2;
    std::string shapes;
    for (Nanoseconds tick = 0; tick <= span / step; ++tick) {
      shapes += fmt::format(
          R"(<path class="grid" d="M{0:.0f} 0V{1}"/><text class="tick" x="{0:.0f}" y="{2}">{3}</text>)",
          x_of(window_.start + (tick * step)), bottom(), bottom() + 14,
          tick == 0 ? "0" : util::format_duration(tick * step));
    }
    return shapes;
  }

  static std::string label_of(const Slice& slice) {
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
    const std::string_view state = slice.missing ? " missing" : slice.at_fault ? " at-fault" : "";
    return fmt::format(
        R"(<g class="slice{}" data-kind="{}"><title>{}</title><text y="{}">{}</text><text class="about" y="{}">{}</text>)"
        R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" rx="3"/></g>)",
        state, markup_text(slice.kind), markup_text(label_of(slice)), top_of(index) + 6,
        markup_text(label_of(slice), label_width), top_of(index) + 21,
        markup_text(about, label_width + 10), std::min(start, end), top_of(index),
        std::max(std::abs(end - start), thinnest_bar), bar_height);
  }

  /// It runs across between the lanes, where it hides no bar.
  std::string arrow(const model::Arrow& arrow) const {
    const bool is_down = arrow.to > arrow.from;
    const double from_y = top_of(arrow.from) + (is_down ? bar_height : 0);
    const double to_y = top_of(arrow.to) + (is_down ? 0 : bar_height);
    const double back = is_down ? -head_length : head_length;
    const double to_x = start_of(arrow.to) + 1.5;
    return fmt::format(
        R"(<g class="arrow{}"><path d="M{:.1f} {}V{}H{:.1f}V{}"/><polygon points="{}"/></g>)",
        arrow.missing ? " missing" : "", start_of(arrow.from) + 1.5, from_y, to_y + (2 * back),
        to_x, to_y + back,
        fmt::format("{:.1f},{} {:.1f},{} {:.1f},{}", to_x, to_y, to_x - 4, to_y + back, to_x + 4,
                    to_y + back));
  }

  std::string caption() const {
    const bool has_gap = std::ranges::any_of(timeline_.arrows, &model::Arrow::missing);
    return fmt::format("The first example. Red is at fault{}.",
                       has_gap ? "; what is dashed is missing from the trace" : "");
  }

  /// For those who cannot see it.
  std::string in_words() const {
    std::vector<std::string> parts;
    for (const Slice& slice : timeline_.slices) {
      parts.push_back(slice.missing ? label_of(slice)
                                    : fmt::format("{} {} at {} for {}", slice.kind,
                                                  util::shorten(slice.name, label_width),
                                                  util::format_duration(slice.start),
                                                  util::format_duration(slice.duration)));
    }
    if (std::ranges::any_of(timeline_.arrows, &model::Arrow::missing))
      parts.emplace_back("an arrow is missing");
    return "Timeline: " + util::join(parts, "; ");
  }

  const model::Timeline& timeline_;
  Window window_;
};

}  // namespace

std::string picture(const model::Timeline& timeline) { return Picture(timeline).figure(); }

}  // namespace tracevet::report::html
