#include <numeric>
#include <random>

#include <gtest/gtest.h>

#include "util/duration.hpp"
#include "util/glob.hpp"
#include "util/narrow_column.hpp"
#include "util/parallel.hpp"
#include "util/shell.hpp"
#include "util/sort.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::util {
namespace {

TEST(ParseScaled, KeepsEveryNanosecondOfAnEpochTime) {
  EXPECT_EQ(parse_scaled("1712867402305721.123", 3), 1712867402305721123);
  EXPECT_EQ(parse_scaled("0.005", 3), 5);
  EXPECT_EQ(parse_scaled("-2.5", 3), -2500);
  EXPECT_EQ(parse_scaled("7", 3), 7000);
}

TEST(ParseScaled, RoundsAndTakesExponents) {
  EXPECT_EQ(parse_scaled("1.0004", 3), 1000);
  EXPECT_EQ(parse_scaled("1.0005", 3), 1001);
  EXPECT_EQ(parse_scaled("1.5e+3", 3), 1'500'000);
  EXPECT_EQ(parse_scaled("4E-3", 3), 4);
  EXPECT_EQ(parse_scaled("1e-999999999999999999999", 3), 0);
}

TEST(ParseScaled, ClampsWhatWouldOverflow) {
  EXPECT_EQ(parse_scaled("18446744073709551615", 3), longest_time);
  EXPECT_EQ(parse_scaled("9999999999999999.999", 3), longest_time);
  EXPECT_EQ(parse_scaled("-1e400", 3), -longest_time);
}

TEST(ParseScaled, RejectsOtherText) {
  for (const char* text : {"", "-", "inf", "1e", "1x", ".5", "1,5"}) {
    EXPECT_EQ(parse_scaled(text, 3), std::nullopt) << text;
  }
}

TEST(Duration, IsReadAndWrittenWithUnits) {
  EXPECT_EQ(parse_duration("1.5 ms"), 1'500'000);
  EXPECT_EQ(parse_duration("2s"), 2 * second);
  EXPECT_EQ(parse_duration("15"), std::nullopt);
  EXPECT_EQ(format_duration(850), "850 ns");
  EXPECT_EQ(format_duration(12'500), "12.5 us");
}

TEST(Glob, MatchesTheWholeText) {
  EXPECT_TRUE(glob_matches("hip*Kernel*", "hipExtLaunchKernel"));
  EXPECT_TRUE(glob_matches("[memory]", "[memory]"));
  EXPECT_TRUE(glob_matches("?ccl:*", "nccl:all_reduce"));
  EXPECT_FALSE(glob_matches("cudaMemcpy", "cudaMemcpyAsync"));
}

TEST(Printable, SpellsOutWhatCouldSteerATerminal) {
  EXPECT_EQ(printable("a\x1b[2J\n\xff"), R"(a\x1b[2J\x0a\xff)");
  EXPECT_EQ(printable("é\xc2\x9b"), R"(é\u009b)");
}

TEST(Shell, QuotesWhatAShellWouldReadOtherwise) {
  EXPECT_EQ(shell_join(std::vector<std::string>{"a/b", "it's $x", ""}), R"(a/b 'it'\''s $x' '')");
  EXPECT_EQ(split_words("a b='c d' \"\""), (std::vector<std::string>{"a", "b=c d", ""}));
  EXPECT_THROW(split_words("a 'b"), Error);
}

TEST(Suggest, NamesTheNearestChoiceOrAll) {
  constexpr std::array<std::string_view, 2> choices{"gemm", "compile"};
  EXPECT_EQ(unknown_name("scenario", "gem", choices),
            "unknown scenario 'gem'; did you mean 'gemm'?");
  EXPECT_EQ(unknown_name("scenario", "zzzzzz", choices),
            "unknown scenario 'zzzzzz'; choose from gemm, compile");
}

TEST(SortBy, AgreesWithAStableSort) {
  for (const int spread : {1, 5, 1000}) {
    std::mt19937 random(spread);
    std::vector<std::pair<unsigned, int>> items;
    items.reserve(2000);
    for (int index = 0; index < 2000; ++index)
      items.emplace_back((index / 4) + (random() % spread), index);
    auto expected = items;
    std::ranges::sort(expected);
    sort_by(items, [](const auto& item) { return item.first; });
    EXPECT_EQ(items, expected);
  }
}

TEST(PartitionPointNear, FindsEachPointFromEachPlace) {
  const std::vector<int> items{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
  for (int point = 0; point <= std::ssize(items); ++point) {
    for (int near = 0; near <= std::ssize(items); ++near) {
      EXPECT_EQ(partition_point_near(items.begin(), items.begin() + near, items.end(),
                                     [&](int item) { return item < point; }),
                items.begin() + point);
    }
  }
}

template <typename Narrow, Origin From>
void expect_values_kept() {
  constexpr std::int64_t lowest = std::numeric_limits<Narrow>::min();
  std::vector<std::int64_t> values(600, std::numeric_limits<std::int64_t>::min());
  for (const std::int64_t centre : {std::int64_t{0}, lowest, -lowest, std::int64_t{1} << 62}) {
    for (int step = -300; step <= 300; ++step)
      values.insert(values.end(), {1, centre + step, 0, -(centre + step)});
  }
  NarrowColumn<Narrow, From> column;
  for (std::size_t first = 0; first < values.size(); first += 77) {
    column.append(
        std::span(values).subspan(first, std::min<std::size_t>(77, values.size() - first)),
        std::identity());
  }
  ASSERT_EQ(column.size(), values.size());
  for (std::size_t index = 0; index < values.size(); ++index)
    ASSERT_EQ(column[index], values[index]) << index;
}

TEST(NarrowColumn, KeepsValuesAtAndBeyondItsBounds) {
  expect_values_kept<std::int16_t, Origin::zero>();
  expect_values_kept<std::int16_t, Origin::block>();
  expect_values_kept<std::int32_t, Origin::zero>();
  expect_values_kept<std::int32_t, Origin::block>();
}

TEST(ParallelFor, RunsEachTaskOnceAndPassesOnAFailure) {
  std::vector<int> runs(100);
  parallel_for(runs.size(), 4, [&](std::size_t index) { ++runs[index]; });
  EXPECT_EQ(runs, std::vector<int>(100, 1));
  EXPECT_THROW(parallel_for(9, 4, [](std::size_t) { throw Error("no"); }), Error);
}

}  // namespace
}  // namespace tracevet::util
