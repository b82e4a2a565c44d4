#include "suite/torchrun.hpp"

#include <fstream>
#include <thread>

#include <unistd.h>

#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::suite {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using util::Clock;

namespace {

/// Rank 0 probes first, which may take as long.
constexpr std::chrono::seconds time_to_meet = 600s;
constexpr std::string_view farewell = "farewell";

fs::path meeting_place(const fs::path& out) { return fs::absolute(out) / ".tracevet-ranks"; }
/// Kept there by the rank until it leaves.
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

class RemoteWorker final : public Worker {
 public:
  RemoteWorker(fs::path order, fs::path job) : order_(std::move(order)), job_(std::move(job)) {}
  ~RemoteWorker() override { unlink(order_.c_str()); }

  std::optional<util::Exit> poll() override {
    if (!ending_.is_object()) ending_ = Json::parse(read_message(job_ / "ending"), nullptr, false);
    if (!ending_.is_object()) return std::nullopt;
    return util::Exit{.status = ending_.at("status"), .signal = ending_.at("signal")};
  }
  std::optional<Json> reply() const override {
    return ending_.contains("reply") ? std::optional(ending_.at("reply")) : std::nullopt;
  }
  void ask_for_stacks() const override { util::File::create(job_ / "stacks"); }

 private:
  fs::path order_;
  fs::path job_;
  Json ending_ = nullptr;
};

/// A follower's side of a RemoteWorker.
class Job {
 public:
  Job(const Launch& launch, Workshop& workshop, const Json& order)
      : folder_(order.at("job").get<std::string>()),
        worker_(start_as(launch, workshop,
                         {order.at("request"), order.at("environment"),
                          order.at("log").get<std::string>(), order.at("how")})) {}

  void tend() {
    if (!worker_) return;
    std::error_code gone;
    if (fs::remove(folder_ / "stacks", gone)) worker_->ask_for_stacks();
    const std::optional<util::Exit> exit = worker_->poll();
    if (!exit) return;
    Json ending{{"status", exit->status}, {"signal", exit->signal}};
    if (const auto reply = worker_->reply()) ending["reply"] = *reply;
    worker_.reset();
    util::write_file(folder_ / "ending", text_of(ending));
  }

 private:
  fs::path folder_;
  std::unique_ptr<Worker> worker_;
};

}  // namespace

Peers::Peers(const Launch& launch, const fs::path& out, const util::Supervisor& supervisor)
    : launch_(launch), folder_(meeting_place(out)) {
  // Whoever reports after this is alive, and not the remains of a run that was killed.
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
  util::make_folder(folder_);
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
  std::ofstream(folder_ / farewell).close();
  const auto deadline = Clock::now() + 10s;
  while (first_rank(true) && Clock::now() < deadline) std::this_thread::sleep_for(poll_interval);
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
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
  util::write_file(order_file(folder_, rank), text_of({{"job", job},
                                                       {"request", order.request},
                                                       {"environment", order.environment},
                                                       {"log", order.log},
                                                       {"how", order.how}}));
  return std::make_unique<RemoteWorker>(order_file(folder_, rank), job);
}

std::unique_ptr<Worker> start_as(const Launch& launch, Workshop& workshop, Order order) {
  order.request["local_rank"] = launch.local_rank;
  order.request["local_world_size"] = launch.local_world_size;
  // Profiles keep ranks on the loopback interface, which does not reach another machine.
  if (launch.local_world_size < launch.world_size)
    std::erase_if(order.environment, [](const auto& variable) { return variable.second == "lo"; });
  return workshop.start(order.request, order.environment, order.log, order.how);
}

void follow(const Launch& launch, const fs::path& out, Workshop& workshop,
            const util::Supervisor& supervisor) {
  const fs::path folder = meeting_place(out);
  const fs::path presence = presence_file(folder, launch.rank);
  const auto leave = [](const fs::path* file) { unlink(file->c_str()); };
  const std::unique_ptr<const fs::path, decltype(leave)> on_leaving(&presence, leave);
  // What a killed run left is no order.
  std::string current = read_message(order_file(folder, launch.rank));
  bool is_farewell_stale = fs::exists(folder / farewell);

  std::optional<Job> job;
  for (auto last_seen = Clock::now(); Clock::now() < last_seen + time_to_meet;
       supervisor.wait(Clock::now() + Peers::poll_interval)) {
    if (!fs::exists(folder / farewell)) {
      is_farewell_stale = false;
    } else if (!is_farewell_stale) {
      return;
    }
    if (fs::exists(presence)) {
      last_seen = Clock::now();
    } else {
      std::ofstream{presence}.close();  // It fails until rank 0 has made the folder.
    }
    if (std::string order = read_message(order_file(folder, launch.rank)); order != current) {
      job.reset();
      current = std::move(order);
      if (!current.empty()) job.emplace(launch, workshop, Json::parse(current));
    }
    if (job) job->tend();
  }
  throw util::Error("rank 0 has not come to {}; give every rank one shared folder as --out",
                    util::quote(out.native()));
}

}  // namespace tracevet::suite
