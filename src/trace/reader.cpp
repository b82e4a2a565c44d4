#include "trace/reader.hpp"

#include "trace/json/reader.hpp"
#include "trace/perfetto/reader.hpp"

namespace tracevet::trace {

Contents read_contents(std::unique_ptr<Source> file, const ReadOptions& options) {
  Input input(std::move(file));
  Contents contents;
  (perfetto::is_trace(input) ? perfetto::read : read_json)(input, options, contents);
  contents.encoding = input.encoding();
  contents.damage = input.damage();

  Columns& columns = contents.columns;
  columns.signatures = contents.dictionaries->unpack_signatures();
  columns.signature_counts.resize(columns.signatures.size());
  if (contents.outline.format == Format::json) require_json_trace(contents);
  return contents;
}

}  // namespace tracevet::trace
