#include <filesystem>
#include <random>
#include <set>

#include <gtest/gtest.h>

#include "../support/invariants.hpp"
#include "util/file.hpp"

namespace tracevet::invariants {
namespace {

std::vector<std::string> seeds() {
  const std::set<std::filesystem::path> paths(std::filesystem::directory_iterator(FUZZ_SEEDS), {});
  std::vector<std::string> texts;
  texts.reserve(paths.size());
  for (const auto& path : paths) texts.push_back(util::read_file(path));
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

}  // namespace
}  // namespace tracevet::invariants
