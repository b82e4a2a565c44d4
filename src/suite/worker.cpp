#include "suite/worker.hpp"

#include "util/file.hpp"
#include "util/text.hpp"

namespace tracevet::suite {

namespace fs = std::filesystem;

std::optional<Json> LocalWorker::reply() const {
  if (!fs::exists(reply_)) return std::nullopt;
  // Python spells the bytes of a name that is not UTF-8 as lone surrogates, which JSON rejects.
  std::string text = util::read_file(reply_);
  Json reply = Json::parse(text, nullptr, false);
  for (std::size_t at = 0;
       reply.is_discarded() && (at = text.find("\\ud", at)) != std::string::npos;) {
    text.replace(at, std::string_view("\\ud800").size(), "\\ufffd");
  }
  if (reply.is_discarded()) reply = Json::parse(text, nullptr, false);
  return reply.is_object() ? std::optional(reply) : std::nullopt;
}

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tracevet::suite
