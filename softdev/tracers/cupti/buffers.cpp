#include "tracers/cupti/buffers.hpp"

#include <algorithm>
#include <utility>

namespace softdev {

void Buffers::set_callbacks(CUpti_BuffersCallbackRequestFunc request,
                            CUpti_BuffersCallbackCompleteFunc complete) {
  request_ = request;
  complete_ = complete;
}

bool Buffers::has_room(std::size_t bytes) {
  const auto open = open_.find(writer());
  if (open == open_.end()) return false;
  const Buffer& buffer = *open->second;
  return buffer.used + bytes <= buffer.size &&
         (buffer.most_records == 0 || buffer.records.size() < buffer.most_records);
}

void Buffers::request() {
  if (const auto open = open_.extract(writer())) {
    open.mapped()->is_full = true;
    if (open.mapped()->incomplete == 0) deliver(open.mapped());
  }
  Buffer buffer;
  if (has_callbacks()) request_(&buffer.memory, &buffer.size, &buffer.most_records);
  if (buffer.memory != nullptr) open_[writer()] = buffers_.insert(buffers_.end(), buffer);
}

void Buffers::add(Activity activity) {
  if (!has_room(activity.size())) {
    ++dropped_;
    return;
  }
  Buffer& buffer = *open_.at(writer());
  buffer.used += activity.size();
  buffer.records.push_back(std::move(activity));
}

void Buffers::reserve(std::uint64_t serial, Activity incomplete) {
  if (has_room(incomplete.size())) {
    const auto buffer = open_.at(writer());
    reservations_[serial] = {buffer, buffer->records.size()};
    ++buffer->incomplete;
  } else {
    gone_.insert(serial);
  }
  add(std::move(incomplete));
}

bool Buffers::complete(std::uint64_t serial, const Activity& activity) {
  const auto reservation = reservations_.extract(serial);
  if (!reservation) return gone_.erase(serial) > 0;
  const auto [buffer, index] = reservation.mapped();
  buffer->records[index] = activity;
  if (--buffer->incomplete == 0 && buffer->is_full) deliver(buffer);
  return true;
}

void Buffers::hold_unfinished() {
  for (const auto& [serial, place] : reservations_) place.buffer->held.push_back(place.index);
}

void Buffers::end_held(std::int64_t now) {
  for (Buffer& buffer : buffers_) {
    for (const std::size_t index : std::exchange(buffer.held, {})) {
      prolong_kernel(buffer.records[index], now);
    }
  }
}

void Buffers::flush(bool forced) {
  if (forced) give_up_reservations();
  std::erase_if(open_, [&](const auto& open) { return forced || open.second->incomplete == 0; });
  // The newest first: CUPTI promises no order.
  for (auto next = buffers_.end(); next != buffers_.begin();) {
    const auto buffer = std::prev(next);
    if (forced || buffer->incomplete == 0) {
      deliver(buffer);
    } else {
      next = buffer;
    }
  }
}

void Buffers::abandon() {
  give_up_reservations();
  set_callbacks(nullptr, nullptr);
  open_.clear();
  buffers_.clear();
}

std::thread::id Buffers::writer() const {
  return per_thread_ ? std::this_thread::get_id() : std::thread::id();
}

void Buffers::give_up_reservations() {
  for (const auto& each : std::exchange(reservations_, {})) gone_.insert(each.first);
}

void Buffers::deliver(Place buffer) {
  std::size_t valid = 0;
  for (const Activity& record : buffer->records) {
    std::ranges::copy(record, reinterpret_cast<std::byte*>(buffer->memory) + valid);
    valid += record.size();
  }
  complete_(nullptr, 0, buffer->memory, buffer->size, valid);
  buffers_.erase(buffer);
}

}  // namespace softdev
