#include "trace/columns.hpp"

namespace tracevet::trace {

EventRecord Columns::operator[](EventId id) const {
  return {phase[id], fields[id],   label[id],       row[id],         key_list[id],
          start[id], duration[id], correlation[id], external_id[id], place[id]};
}

void Columns::add(const EventRecord& event) {
  phase.push_back(event.phase);
  fields.push_back(event.fields);
  label.push_back(event.label);
  row.push_back(event.row);
  key_list.push_back(event.key_list);
  start.push_back(event.start);
  duration.push_back(event.duration);
  correlation.push_back(event.correlation);
  external_id.push_back(event.external_id);
  place.push_back(event.place);
  args_end.push_back(args.size());
}

void Columns::append(const Columns& batch, model::Place origin) {
  phase.append(batch.phase);
  fields.append(batch.fields);
  label.append(batch.label);
  row.append(batch.row);
  key_list.append(batch.key_list);
  start.append(batch.start);
  duration.append(batch.duration);
  correlation.append(batch.correlation);
  external_id.append(batch.external_id);
  for (model::Place& added : place.append(batch.place)) {
    added = {.offset = added.offset + origin.offset, .line = added.line + origin.line - 1};
  }
  for (std::uint64_t& end : args_end.append(batch.args_end)) end += args.size();
  args.append(batch.args);
}

void Columns::clear() {
  const auto clear_all = [](auto&... column) { (column.clear(), ...); };
  clear_all(phase, fields, label, row, key_list, start, duration, correlation, external_id, place,
            args_end, args);
}

}  // namespace tracevet::trace
