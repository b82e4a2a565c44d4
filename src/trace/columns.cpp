#include "trace/columns.hpp"

namespace tracevet::trace {

void Columns::add(const EventRecord& event) {
  phase.push_back(event.phase);
  fields.push_back(event.fields);
  label.push_back(event.label);
  row.push_back(event.row);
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
  clear_all(phase, fields, label, row, start, duration, correlation, external_id, place, args_end,
            args);
}

}  // namespace tracevet::trace
