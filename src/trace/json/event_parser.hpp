#pragma once

#include <cstdint>
#include <span>

#include "trace/columns.hpp"
#include "trace/json/signature_cache.hpp"
#include "trace/json/skeletons.hpp"
#include "trace/json/strict_parser.hpp"

namespace tracevet::trace {

struct EventRun {
  Batch batch;  ///< Placed from the start of the text.
  std::uint64_t newlines = 0;
};

/// Turns strict JSON into events. The first event of each signature goes through simdjson, and the
/// others are matched against its skeleton. One to a thread.
class EventParser {
 public:
  /// What `parse` needs after the text, and before it.
  static constexpr std::size_t padding = 128;
  static constexpr std::size_t lead = 1;

  /// Args whose keys match `wanted_args` are kept. All others are only validated.
  EventParser(Dictionaries& dictionaries, const util::Globs& wanted_args)
      : encoder_(dictionaries, wanted_args) {}

  /// `text` is a run of events, each followed by a comma, within a buffer that has `lead` spare
  /// bytes before it and `padding` after. Returns false unless it is all strict JSON.
  bool parse(std::span<char> text, EventRun& run);

 private:
  /// Takes the events at the start of the text that are like earlier ones. Returns their length.
  std::size_t take_known(std::span<const char> text, std::size_t offset, EventRun& run);
  /// Takes the first event. Returns its length, or 0 if it is not strict JSON.
  std::size_t take_new(std::span<char> text, std::size_t offset, EventRun& run);
  void learn(std::string_view event, const char* end, std::span<const Gap> gaps,
             std::uint32_t signature);

  EventEncoder encoder_;
  StrictParser strict_parser_{encoder_};
  Skeletons skeletons_;
  SignatureCache signatures_;
};

}  // namespace tracevet::trace
