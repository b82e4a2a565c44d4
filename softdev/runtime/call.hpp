#pragma once

// Where the runtime meets the tracer: these time its calls and its work.

#include <exception>
#include <functional>

#include "runtime/work.hpp"
#include "tracing/tracer.hpp"

namespace softdev {

/// Must come before the first call.
void attach_tracer(Tracer& tracer);

/// Travels with work to its stream, so that work is traced exactly if its call was.
class Launch {
 public:
  Launch(const Record& work, bool is_traced);

  void run(const std::function<void()>& body) const;

 private:
  Record work_;
  bool is_traced_;
};

/// A runtime call that lasts as long as this object. One that ends by throwing is not reported.
class Call {
 public:
  /// Takes what is known beforehand: the API, the device and stream, and the arguments.
  explicit Call(const Record& call);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  int correlation() const { return record_.correlation; }

  /// Each of these must be run, once, by the call's stream.
  Launch launch(const Work& work, GraphNode place = {}) const;
  Launch marker() const;

 private:
  Record on_device(RecordKind kind) const;

  Record record_;
  bool is_traced_ = false;
  int exceptions_at_start_ = std::uncaught_exceptions();
};

}  // namespace softdev
