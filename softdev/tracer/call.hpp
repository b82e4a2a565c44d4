#pragma once

// Where the runtime meets the tracer: these time its calls and its work.

#include <exception>
#include <memory>

#include "runtime/work.hpp"
#include "tracer/record.hpp"
#include "tracer/recording.hpp"

namespace softdev {

/// Travels with work to its stream, so that work is recorded exactly if its call was.
class Launch {
 public:
  Launch(std::shared_ptr<Recording> recording, const Record& call)
      : recording_(std::move(recording)), call_(call) {}

  void run(const Work& work, GraphNode place = {}) const;

 private:
  std::shared_ptr<Recording> recording_;
  Record call_;
};

/// Records a runtime call that lasts as long as this object, unless it ends by throwing.
class Call {
 public:
  explicit Call(const char* name, int stream = no_stream);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  int correlation() const { return record_.correlation; }

  /// Makes this a call that starts work.
  Launch launch();

  /// Adds the device's own record of a wait, which has the call's timing.
  void waits_for(const char* wait_name, const WaitSource& source);

 private:
  std::shared_ptr<Recording> recording_ = Recording::current();
  int exceptions_at_start_ = std::uncaught_exceptions();
  Record record_;
  const char* wait_name_ = nullptr;
};

}  // namespace softdev
