#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "trace/perfetto/message.hpp"

namespace tracevet::trace::perfetto {

/// One table of interned data.
template <typename Entry>
class InternedTable {
 public:
  explicit InternedTable(std::string_view noun) : noun_(noun) {}

  void define(std::uint64_t iid, Entry entry) { entries_.insert_or_assign(iid, std::move(entry)); }

  /// Throws UndefinedId.
  const Entry& operator[](std::uint64_t iid) const {
    const auto found = entries_.find(iid);
    if (found == entries_.end()) throw UndefinedId(noun_, iid);
    return found->second;
  }

 private:
  std::string_view noun_;
  std::unordered_map<std::uint64_t, Entry> entries_;
};

/// A hardware queue, or a sort of work.
struct GpuSpecification {
  std::string name;
  bool is_compute = false;
};

struct GpuCounterSet {
  std::int64_t gpu = 0;
  InternedTable<std::string> names{"GPU counter"};

  void add(const Message& descriptor);
};

/// What one writer's earlier packets have set up for its later ones.
struct IncrementalState {
  InternedTable<std::string> categories{"interned category"};
  InternedTable<std::string> names{"interned name"};
  InternedTable<std::string> annotation_names{"interned annotation name"};
  InternedTable<std::string> annotation_strings{"interned string"};
  InternedTable<std::string> kernels{"interned kernel"};
  InternedTable<std::string> compute_arg_names{"interned argument name"};
  InternedTable<GpuSpecification> gpu_specifications{"interned GPU specification"};
  InternedTable<GpuCounterSet> gpu_counters{"interned GPU counter descriptor"};
  std::optional<std::uint64_t> default_clock;
  std::uint64_t default_track = 0;

  /// Takes the packet's defaults and interned data.
  void learn(const Message& packet);
};

/// The packets of one writer.
class Sequence {
 public:
  enum class Health : std::uint8_t {
    whole,
    follows_loss,  ///< Packets before this one were lost. The state may lack what they held.
  };

  /// Call it for each packet, before reading its event.
  Health advance(const Message& packet);
  /// Whether the packet can be understood, though earlier ones may be missing.
  bool can_read(const Message& packet) const;

  IncrementalState state;

 private:
  bool has_begun_ = false;
  bool is_state_whole_ = false;
  bool is_loss_told_ = false;
};

/// A string field as valid UTF-8, or empty.
std::string text_of(const Message& message, std::uint32_t number);

}  // namespace tracevet::trace::perfetto
