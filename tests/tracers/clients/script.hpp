#pragma once

// Plays the device's runtime for a tracer. A client's arguments are steps, each `NAME` or
// `NAME:VALUE`, and it prints a line for all that the tracer tells it.

#include <chrono>
#include <cstdlib>
#include <deque>
#include <functional>
#include <iostream>
#include <map>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <utility>

#include "tracing/tracer.hpp"

extern "C" softdev::Tracer* soft_create_tracer(const softdev::Runtime* runtime, const char* faults);

namespace client {

using softdev::Api;
using softdev::Endpoint;
using softdev::Memory;
using softdev::Record;
using softdev::RecordKind;
using Step = std::function<void(const std::string& value)>;
using Steps = std::map<std::string, Step>;

void print(const auto& first, const auto&... rest) {
  ((std::cout << first) << ... << (" " + (std::ostringstream() << rest).str())) << '\n';
}

class Device {
 public:
  static Device& instance() {
    static Device device;
    return device;
  }

  Steps steps() {
    const auto calls = [this](Api api) {
      return [=, this](auto& /*value*/) { call({.api = api}); };
    };
    const auto launches = [this](Api api) {
      return [=, this](const std::string& name) {
        call({.api = api, .name = names_.emplace_back(name).c_str(), .bytes = 8192},
             RecordKind::kernel);
      };
    };
    const auto copies = [this](Api api, Endpoint from, Endpoint to) {
      return [=, this](const std::string& bytes) {
        call({.api = api, .bytes = std::stoll(bytes), .from = from, .to = to},
             api == Api::memset_async ? RecordKind::memset : RecordKind::copy);
      };
    };
    const Endpoint first{Memory::device, 0};
    const Endpoint second{Memory::device, 1};
    return {{"launch", launches(Api::launch_kernel)},
            {"launch-ex", launches(Api::launch_kernel_ex)},
            {"driver-launch", launches(Api::driver_launch_kernel)},
            {"replay", launches(Api::launch_graph)},
            {"captured-launch", calls(Api::launch_kernel)},
            {"upload", copies(Api::memcpy_async, {Memory::pinned}, first)},
            {"blocking-download", copies(Api::memcpy, second, {Memory::pageable})},
            {"local-copy", copies(Api::memcpy_async, first, first)},
            {"peer-copy", copies(Api::memcpy_async, first, second)},
            {"fill", copies(Api::memset_async, first, first)},
            {"sync", calls(Api::device_synchronize)},
            {"stream-sync", calls(Api::stream_synchronize)},
            {"device", [this](const std::string& index) { device_ = std::stoi(index); }},
            {"stream", [this](const std::string& id) { stream_ = std::stoi(id); }},
            {"stall", [this](auto& /*value*/) { is_stalled_ = true; }},
            {"resume", [this](auto& /*value*/) { resume(); }},
            {"now", [this](auto& /*value*/) { print("now", tracer_->now()); }},
            {"say", [](const std::string& text) { print(text); }}};
  }

 private:
  Device() = default;

  /// Unless the streams are stalled, work is done before its call returns.
  void call(Record record, RecordKind work_kind = RecordKind::call) {
    record.serial = ++last_serial_;
    record.device = device_;
    record.stream = stream_;
    if (tracer_->enter(record)) {
      record.time.start = tracer_->now();
      if (work_kind != RecordKind::call) {
        Record& work = queued_.emplace_back(record);
        work.kind = work_kind;
        work.serial = ++last_serial_;
        tracer_->queue(work);
        if (!is_stalled_) resume();
      }
      finish(record);
    }
    tracer_->leave(record);
  }

  void resume() {
    is_stalled_ = false;
    for (Record& work : std::exchange(queued_, {})) {
      work.time.start = tracer_->now();
      finish(work);
    }
  }

  void finish(Record& record) {
    std::this_thread::sleep_for(std::chrono::microseconds(1));
    record.time.end = tracer_->now();
    record.measured = record.time;
    tracer_->report(record);
  }

  static const char* fault() {
    const char* name = std::getenv("TRACEVET_FAULT");
    return name == nullptr ? "" : name;
  }

  softdev::Runtime runtime_{[] { instance().call({.api = Api::device_synchronize}); }};
  softdev::Tracer* tracer_ = soft_create_tracer(&runtime_, fault());
  std::deque<std::string> names_;
  softdev::Records queued_;
  std::uint64_t last_serial_ = 0;
  int device_ = 0;
  int stream_ = 7;
  bool is_stalled_ = false;
};

/// A step that starts with `&` runs on a thread of its own.
inline void run(std::span<char*> arguments, Steps steps) {
  steps.merge(Device::instance().steps());
  for (const std::string argument : arguments.subspan(1)) {
    const std::size_t start = argument.starts_with('&') ? 1 : 0;
    const std::size_t colon = argument.find(':');
    const Step& step = steps.at(argument.substr(start, colon - start));
    const std::string value = colon == std::string::npos ? "" : argument.substr(colon + 1);
    start == 0 ? step(value) : std::thread(step, value).join();
  }
}

}  // namespace client
