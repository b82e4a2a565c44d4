#include <filesystem>
#include <random>
#include <set>

#include <gtest/gtest.h>

#include "../support/invariants.hpp"
#include "util/file.hpp"

namespace tracevet::invariants {
namespace {

std::vector<std::string> seeds() {
  const std::set<std::filesystem::path> paths(
      std::filesystem::recursive_directory_iterator(FUZZ_SEEDS), {});
  std::vector<std::string> texts;
  texts.reserve(paths.size());
  for (const auto& path : paths) {
    if (is_regular_file(path)) texts.push_back(util::read_file(path));
  }
  return texts;
}

void damage(std::string& text, std::mt19937& chance) {
  constexpr auto insertions = std::to_array<std::string_view>(
      {"\"", "\\", ",", "{", "}", "[", "]", ":", "\n", "\xff", "}, {\"", "inf", "0x1F", ",5", "-"});
  const std::size_t place = chance() % (text.size() + 1);
  if (chance() % 3 == 0) {
    text.erase(place, 1 + (chance() % 30));
  } else {
    text.insert(place, insertions.at(chance() % insertions.size()));
  }
}

TEST(Reading, PiecesOfAnySizeGiveTheSameFindings) {
  ASSERT_GE(seeds().size(), 4);
  for (const std::string& text : seeds()) {
    for (const std::size_t piece_size : {1, 2, 3, 7, 64, 333, 4096}) {
      EXPECT_EQ(first_broken(text, piece_size, 1 + (piece_size % 4)), "") << piece_size;
    }
  }
}

TEST(Reading, InvariantsSurviveRandomDamage) {
  const std::vector<std::string> texts = seeds();
  unsigned with_findings = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 chance(seed);
    std::string text = texts[seed % texts.size()];
    for (unsigned count = 0; count <= seed % 5; ++count) damage(text, chance);
    EXPECT_EQ(first_broken(text, 1 + (chance() % 600), 1 + (seed % 4)), "") << "seed " << seed;
    const auto report = checked(text, whole, 1);
    if (report && !report->findings.empty()) ++with_findings;
  }
  EXPECT_GT(with_findings, 200);
}

/// Enough events for several tasks in each step, each with a name or row that is new now and then.
std::string many_launches(int count) {
  std::string text = R"({"traceEvents": [)";
  for (int index = 1; index <= count; ++index) {
    text += fmt::format(
        R"({{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 9, "tid": {2},
             "ts": {0}00, "dur": 5, "args": {{"correlation": {0}}}}},
           {{"ph": "X", "cat": "kernel", "name": "k{1}", "pid": 0, "tid": 7,
             "ts": {0}10, "dur": 5, "args": {{"correlation": {0}, "grid": [{1}, 1, 1]}}}},)",
        index, index / 100, index % 3);
  }
  return text + "{}]}";
}

TEST(Reading, ThreadsShareALargeTrace) {
  const std::string text = many_launches(33'000);
  const auto alone = checked(text, whole, 1);
  const auto together = checked(text, 4096, 4);
  ASSERT_TRUE(alone && together);
  EXPECT_EQ(together->events, 66'001);
  EXPECT_FALSE(together->findings.empty());
  EXPECT_EQ(together->findings, alone->findings);
}

TEST(Reading, AllThreadsStopAtALimit) {
  const trace::ReadOptions options{.limits = {.events = 500}, .threads = 4, .piece_size = 1024};
  const std::string text = many_launches(1000);
  EXPECT_THROW(trace::read_contents(trace::open_bytes(text), options), trace::LimitPassed);
}

}  // namespace
}  // namespace tracevet::invariants
