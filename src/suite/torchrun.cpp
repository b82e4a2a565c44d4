#include "suite/torchrun.hpp"

#include <exception>
#include <fstream>
#include <functional>
#include <thread>
#include <utility>

#include <unistd.h>

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/masked_formats.hpp"
#include "util/text.hpp"

namespace tracevet::suite {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using util::Clock;

namespace {

/// Rank 0 probes first, which may take as long.
constexpr std::chrono::seconds time_to_meet = 600s;
constexpr std::chrono::seconds time_to_answer = 10s;
constexpr std::chrono::milliseconds beat_interval = 200ms;
/// Rank 0's last message, which says whether it finished.
constexpr std::string_view farewell = "farewell";

fs::path meeting_place(const fs::path& out) { return fs::absolute(out) / ".tracevet-ranks"; }
/// Kept there by the rank until it leaves. That of rank 0 is a heartbeat.
fs::path presence_file(const fs::path& folder, int rank) {
  return folder / fmt::format("{}.here", rank);
}
/// Says what the rank should be doing now.
fs::path order_file(const fs::path& folder, int rank) {
  return folder / fmt::format("{}.order", rank);
}

/// Empty if the other side has not written the file, or has just removed it.
std::string read_message(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// When the file last changed. Opening it makes NFS ask its server.
fs::file_time_type time_of(const fs::path& path) {
  const std::ifstream file(path);
  std::error_code absent;
  return fs::last_write_time(path, absent);
}

/// For destructors. The other side may have removed the folder, and times out if it hears nothing.
void try_to(const std::function<void()>& signal) {
  try {
    signal();
  } catch (const util::Error&) {
    return;
  }
}

void wait_briefly(const std::function<bool()>& is_done) {
  const auto deadline = Clock::now() + time_to_answer;
  while (!is_done() && Clock::now() < deadline) std::this_thread::sleep_for(Peers::poll_interval);
}

class RemoteWorker final : public Worker {
 public:
  RemoteWorker(fs::path order, fs::path job) : order_(std::move(order)), job_(std::move(job)) {}
  ~RemoteWorker() override {
    try_to([&] { util::remove_file(order_); });
    // Until then it may write to the scenario's folder. If it has not taken its
    // environment, it has not started.
    wait_briefly([&] {
      std::error_code unknown;
      return fs::exists(job_ / "environment", unknown) || fs::exists(job_ / "ending", unknown);
    });
  }

  std::optional<util::Exit> poll() override {
    if (!ending_.is_object()) ending_ = Json::parse(read_message(job_ / "ending"), nullptr, false);
    if (!ending_.is_object()) return std::nullopt;
    return util::Exit{.status = ending_.at("status"), .signal = ending_.at("signal")};
  }
  std::optional<Json> reply() const override {
    return ending_.contains("reply") ? std::optional(ending_.at("reply")) : std::nullopt;
  }
  void ask_for_stacks() const override { util::File::append_to(job_ / "stacks"); }

 private:
  fs::path order_;
  fs::path job_;
  Json ending_ = nullptr;
};

/// A follower's side of a RemoteWorker.
class Job {
 public:
  Job(const Launch& launch, WorkerLauncher& launcher, const Json& order)
      : folder_(order.at("job").get<std::string>()),
        worker_(start_as(launch, launcher,
                         {order.at("request"), take_environment(),
                          order.at("log").get<std::string>(), order.at("how")})) {}

  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() {
    if (worker_) try_to([&] { end({{"status", 0}, {"signal", SIGKILL}}); });
  }

  void tend() {
    if (!worker_) return;
    if (util::remove_file(folder_ / "stacks")) worker_->ask_for_stacks();
    const std::optional<util::Exit> exit = worker_->poll();
    if (!exit) return;
    Json ending{{"status", exit->status}, {"signal", exit->signal}};
    if (const auto reply = worker_->reply()) ending["reply"] = *reply;
    end(ending);
  }

 private:
  /// It may hold secrets, and so does not stay in the output folder.
  Environment take_environment() const {
    const Json variables = Json::parse(util::read_own_file(folder_ / "environment"));
    util::remove_file(folder_ / "environment");
    return variables;
  }

  void end(const Json& ending) {
    worker_.reset();
    Json masked = Json::parse(util::mask_json(text_of(ending)));
    // Rank 0 has yet to judge by the expectations, and masks them afterwards.
    if (ending.contains("reply") && ending.at("reply").contains("traces"))
      masked["reply"]["traces"] = ending.at("reply").at("traces");
    util::write_verbatim(folder_ / "ending", text_of(masked));
  }

  fs::path folder_;
  std::unique_ptr<Worker> worker_;
};

}  // namespace

Peers::Peers(const Launch& launch, const fs::path& out, const util::Supervisor& supervisor)
    : launch_(launch), folder_(meeting_place(out)) {
  // Whoever reports after this is alive, and not the remains of a run that was killed.
  util::remove_scratch(folder_);
  util::make_folder(folder_);
  heartbeat_.emplace(presence_file(folder_, 0), beat_interval);
  const auto deadline = Clock::now() + time_to_meet;
  while (const std::optional<int> absent = first_rank(false)) {
    if (Clock::now() > deadline) {
      throw util::Error("rank {} has not come to {}; give every rank one shared folder as --out",
                        *absent, util::quote(out.native()));
    }
    supervisor.wait(Clock::now() + poll_interval);
  }
}

Peers::~Peers() {
  const bool has_finished = std::uncaught_exceptions() == 0;
  try_to([&] { util::write_verbatim(folder_ / farewell, has_finished ? "finished" : "stopped"); });
  wait_briefly([&] { return !first_rank(true); });
  heartbeat_.reset();
  util::remove_scratch(folder_);
}

std::optional<int> Peers::first_rank(bool is_present) const {
  for (int rank = 1; rank < launch_.world_size; ++rank) {
    std::error_code ignored;
    if (fs::exists(presence_file(folder_, rank), ignored) == is_present) return rank;
  }
  return std::nullopt;
}

fs::path Peers::shared_path() { return folder_ / fmt::format("{}-{}", getpid(), ++paths_given_); }

std::unique_ptr<Worker> Peers::start(int rank, const Order& order) {
  const fs::path job = shared_path();
  util::make_folder(job);
  util::write_verbatim(job / "environment", text_of(order.environment));
  util::write_verbatim(
      order_file(folder_, rank),
      text_of({{"job", job}, {"request", order.request}, {"log", order.log}, {"how", order.how}}));
  return std::make_unique<RemoteWorker>(order_file(folder_, rank), job);
}

std::unique_ptr<Worker> start_as(const Launch& launch, WorkerLauncher& launcher, Order order) {
  order.request["local_rank"] = launch.local_rank;
  order.request["local_world_size"] = launch.local_world_size;
  // Profiles keep ranks on the loopback interface, which does not reach another machine.
  if (launch.local_world_size < launch.world_size)
    std::erase_if(order.environment, [](const auto& variable) { return variable.second == "lo"; });
  return launcher.start(order.request, order.environment, order.log, order.how);
}

void follow(const Launch& launch, const fs::path& out, WorkerLauncher& launcher,
            const util::Supervisor& supervisor) {
  const fs::path folder = meeting_place(out);
  const fs::path presence = presence_file(folder, launch.rank);
  const auto leave = [](const fs::path* file) { try_to([&] { util::remove_file(*file); }); };
  const std::unique_ptr<const fs::path, decltype(leave)> on_leaving(&presence, leave);
  // What a killed run left is no order, and no sign of life.
  std::string current = read_message(order_file(folder, launch.rank));
  fs::file_time_type last_beat = time_of(presence_file(folder, 0));
  bool is_farewell_stale = fs::exists(folder / farewell);
  bool has_met = false;

  std::optional<Job> job;
  for (auto deadline = Clock::now() + time_to_meet; Clock::now() < deadline;
       supervisor.wait(Clock::now() + Peers::poll_interval)) {
    const std::string last_word = read_message(folder / farewell);
    is_farewell_stale = is_farewell_stale && !last_word.empty();
    if (last_word == "finished" && !is_farewell_stale) return;
    if (last_word == "stopped" && !is_farewell_stale) break;

    if (std::string order = read_message(order_file(folder, launch.rank)); order != current) {
      job.reset();
      current = std::move(order);
      if (!current.empty()) job.emplace(launch, launcher, Json::parse(current));
    }
    if (job) job->tend();

    // Only a change counts, since the machines' clocks may differ.
    const fs::file_time_type beat = time_of(presence_file(folder, 0));
    if (std::exchange(last_beat, beat) == beat || beat == fs::file_time_type::min()) continue;
    has_met = true;
    deadline = Clock::now() + time_to_answer;
    try_to([&] { util::File::append_to(presence); });
  }
  if (has_met)
    throw util::Error("rank 0 was stopped or killed before the run's end; see its output");
  throw util::Error("rank 0 has not come to {}; give every rank one shared folder as --out",
                    util::quote(out.native()));
}

}  // namespace tracevet::suite
