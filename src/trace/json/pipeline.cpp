#include "trace/json/pipeline.hpp"

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "util/parallel.hpp"

namespace tracevet::trace {
namespace {

/// Each piece is read, parsed and delivered. One thread at a time can read, and one can deliver.
/// No thread waits for its turn at either while there is anything else to do.
class Pipeline {
 public:
  using Take = std::function<void(const ParsedPiece&)>;

  Pipeline(Input& input, const ReadOptions& options, Dictionaries& dictionaries, const Take& take)
      : options_(options),
        dictionaries_(dictionaries),
        take_(take),
        cutter_(input, options.piece_size) {}

  void work() {
    std::optional<EventParser> parser;
    Lock lock(mutex_);
    try {
      while (!is_abandoned_ && step(lock, parser)) {
        if (sleepers_ > 0) changed_.notify_one();
      }
    } catch (...) {
      if (!lock) lock.lock();
      is_abandoned_ = true;
      changed_.notify_all();
      throw;
    }
    changed_.notify_all();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Job : ParsedPiece {
    bool is_parsed = false;
  };

  /// Returns false when all that is left is in other threads' hands.
  bool step(Lock& lock, std::optional<EventParser>& parser) {
    while (!can_deliver() && !can_read() && unparsed_.empty()) {
      if (has_ended_ || is_abandoned_) return false;
      ++sleepers_;
      changed_.wait(lock);
      --sleepers_;
    }
    // A thread parses what it has read, which is still in its cache. But if another is idle, then
    // reading is what holds all up, as with gzip, and this one goes on with that.
    if (can_deliver()) {
      deliver(lock);
    } else if (can_read() && unparsed_.size() <= sleepers_) {
      read(lock);
    } else {
      parse(lock, parser);
    }
    return true;
  }

  bool can_deliver() const {
    return !is_delivering_ && !in_order_.empty() && in_order_.front()->is_parsed;
  }

  bool can_read() const {
    return !is_reading_ && !has_ended_ && in_order_.size() / 2 <= options_.threads;
  }

  void read(Lock& lock) {
    if (spare_.empty()) spare_.push_back(std::make_unique<Job>());
    std::unique_ptr<Job> job = std::move(spare_.back());
    spare_.pop_back();
    is_reading_ = true;
    lock.unlock();
    const bool has_piece = cutter_.next(job->piece);
    lock.lock();
    is_reading_ = false;
    has_ended_ = !has_piece;
    if (has_ended_) return;
    job->is_parsed = false;
    unparsed_.push_back(job.get());
    in_order_.push_back(std::move(job));
  }

  void parse(Lock& lock, std::optional<EventParser>& parser) {
    Job& job = *unparsed_.front();
    unparsed_.pop_front();
    lock.unlock();
    if (job.piece.seems_to_end_event && !parser)
      parser.emplace(dictionaries_, options_.wanted_args);
    job.is_run_of_events =
        job.piece.seems_to_end_event && parser && parser->parse(job.piece.text, job.run);
    lock.lock();
    job.is_parsed = true;
  }

  void deliver(Lock& lock) {
    const Job& job = *in_order_.front();
    is_delivering_ = true;
    lock.unlock();
    take_(job);
    lock.lock();
    is_delivering_ = false;
    spare_.push_back(std::move(in_order_.front()));
    in_order_.pop_front();
  }

  const ReadOptions& options_;
  Dictionaries& dictionaries_;
  const Take& take_;
  PieceCutter cutter_;

  std::mutex mutex_;  ///< Guards all that follows.
  std::condition_variable changed_;
  std::deque<std::unique_ptr<Job>> in_order_;  ///< Read, and not yet delivered.
  std::deque<Job*> unparsed_;
  std::vector<std::unique_ptr<Job>> spare_;
  std::size_t sleepers_ = 0;
  bool is_reading_ = false;
  bool is_delivering_ = false;
  bool has_ended_ = false;
  bool is_abandoned_ = false;
};

}  // namespace

void parse_pieces(Input& input, const ReadOptions& options, Dictionaries& dictionaries,
                  const std::function<void(const ParsedPiece&)>& take) {
  Pipeline pipeline(input, options, dictionaries, take);
  util::parallel_for(options.threads, options.threads, [&](std::size_t) { pipeline.work(); });
}

}  // namespace tracevet::trace
