#include "trace/dictionaries.hpp"

#include <bit>
#include <cstring>

namespace tracevet::trace {
namespace {

/// A signature is interned as these words, and then a key and a type for each arg.
enum SignatureWord : std::uint8_t {
  label_word,
  row_word,
  key_list_word,
  fields_word,
  phase_word,
  first_arg_word,
};

std::string_view bytes_of(std::span<const std::uint32_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

std::vector<std::uint32_t> words_in(std::string_view bytes) {
  std::vector<std::uint32_t> words(bytes.size() / sizeof(std::uint32_t));
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

}  // namespace

std::vector<std::uint32_t> Dictionaries::keys_in(std::uint32_t key_list) const {
  return words_in(key_lists.all()[key_list].second);
}

std::vector<Signature> Dictionaries::unpack_signatures() {
  std::vector<Signature> unpacked;
  unpacked.reserve(signatures.all().size());
  for (const TextPair& entry : signatures.all()) {
    Signature& signature = unpacked.emplace_back();
    const std::vector<std::uint32_t> words = words_in(entry.second);
    if (words.empty()) continue;
    signature = {.label = words[label_word],
                 .row = words[row_word],
                 .key_list = words[key_list_word],
                 .fields = std::bit_cast<FieldStates>(words[fields_word]),
                 .phase = static_cast<char>(words[phase_word])};
    for (std::size_t at = first_arg_word; at < words.size(); at += 2) {
      arg_slots.push_back({words[at], static_cast<JsonType>(words[at + 1])});
      ++signature.arg_count;
    }
  }
  const ArgSlot* next = arg_slots.data();
  for (Signature& signature : unpacked) {
    signature.args = next;
    next += signature.arg_count;
  }
  return unpacked;
}

EventEncoder::EventEncoder(Dictionaries& dictionaries, const util::Globs& wanted_args)
    : labels_(dictionaries.labels),
      rows_(dictionaries.rows),
      keys_(dictionaries.keys),
      values_(dictionaries.values),
      key_lists_(dictionaries.key_lists),
      signatures_(dictionaries.signatures),
      wanted_args_(wanted_args) {}

std::uint32_t EventEncoder::key(std::string_view name) {
  const std::uint32_t id = keys_.id_of({{}, name});
  if (id >= uses_.size()) uses_.resize(id + 1);
  if (uses_[id] == Use::undecided)
    uses_[id] = util::any_matches(wanted_args_, name) ? Use::keep : Use::ignore;
  return id;
}

std::uint32_t EventEncoder::key_list(std::span<const std::uint32_t> keys) {
  return key_lists_.id_of({{}, bytes_of(keys)});
}

std::uint32_t EventEncoder::signature(const EventRecord& event, std::span<const Arg> kept) {
  words_ = {event.label, event.row, event.key_list, std::bit_cast<std::uint32_t>(event.fields),
            static_cast<unsigned char>(event.phase)};
  for (const Arg& arg : kept) {
    words_.push_back(arg.key);
    words_.push_back(static_cast<std::uint32_t>(arg.type));
  }
  return signatures_.id_of({{}, bytes_of(words_)});
}

}  // namespace tracevet::trace
