#pragma once

#include <array>
#include <string>
#include <string_view>
#include <variant>

#include "model/document.hpp"
#include "report/abridged_diff.hpp"
#include "report/github.hpp"
#include "report/html/html.hpp"
#include "report/junit.hpp"
#include "report/markdown.hpp"
#include "report/text.hpp"

namespace tracevet::report {

struct Format {
  std::string_view name;
  /// Whether it makes sense for this kind of document, whatever its content.
  bool (*fits)(const model::Document&) = [](const model::Document&) { return true; };
  /// The document must fit.
  std::string (*render)(const model::Document&, const Style&);
};

template <typename Renderer, typename Content>
concept Renders = requires(const Content& content) { Renderer::render(content); };

/// Whoever can show a summary can show the checks and runs that come to one.
template <typename Renderer, typename Content>
concept RendersSummarised =
    requires(const Content& content) { Renderer::render(summarise(content)); };

/// The format that fits the kinds of document for which `Renderer::render` has an overload.
template <typename Renderer>
constexpr Format format_of(std::string_view name) {
  constexpr auto fits = [](const model::Document& document) {
    return std::visit(
        []<typename Content>(const Content&) {
          return Renders<Renderer, Content> || RendersSummarised<Renderer, Content>;
        },
        document);
  };
  constexpr auto render = [](const model::Document& document, const Style& style) {
    return std::visit(
        [&]<typename Content>(const Content& content) -> std::string {
          if constexpr (Renders<Renderer, Content>) {
            return Renderer::render(content, style);
          } else if constexpr (RendersSummarised<Renderer, Content>) {
            return Renderer::render(summarise(content), style);
          } else {
            return {};
          }
        },
        document);
  };
  return {name, fits, render};
}

inline std::string render_json(const model::Document& document, const Style& style) {
  const auto* diff = std::get_if<model::DiffReport>(&document);
  return diff == nullptr ? to_json_text(document) : model::to_json_text(abridged(*diff, style));
}

/// Every document has text and JSON.
inline constexpr std::array formats{
    Format{.name = "text", .render = render_text},
    Format{.name = "json", .render = render_json},
    format_of<JUnit>("junit"),
    format_of<GitHub>("github"),
    format_of<Markdown>("markdown"),
    format_of<Html>("html"),
};

}  // namespace tracevet::report
