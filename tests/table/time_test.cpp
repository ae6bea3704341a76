#include <fmt/core.h>
#include <gmock/gmock.h>

#include "kalta/table.hpp"
#include "table/refusal.hpp"

namespace kalta {
namespace {

using test::refusal;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<std::string> times_of(const std::string& text, const ReadOptions& options = {}) {
  const Timeline times = parse_table(text, options).times;
  std::vector<std::string> written;
  for (std::int64_t row = 0; row < std::ssize(times.nanoseconds); ++row) {
    written.push_back(format_time(times, row));
  }
  return written;
}

TEST(ReadTimes, KnowsTheCommonSpellings) {
  const std::pair<const char*, const char*> cases[] = {
      {"2024-01-31 20:05:09", "2024-01-31T20:05:09"},
      {"2024-01-31T20:05:09.25Z", "2024-01-31T20:05:09.250Z"},
      {"2024-01-31 20:05:09,123456789", "2024-01-31T20:05:09.123456789"},
      {"2024-01-31T20:05:09+05:30", "2024-01-31T20:05:09+05:30"},
      {"2024-01-31 20:05:09 -0800", "2024-01-31T20:05:09-08:00"},
      {"2024-01-31T20:05+01:00[Europe/Paris]", "2024-01-31T20:05:00+01:00"},
      {"2024-01-31 20:05:09 CET", "2024-01-31T20:05:09"},
      {"20240131T200509Z", "2024-01-31T20:05:09Z"},
      {"2024-01-31_20-05-09", "2024-01-31T20:05:09"},
      {"31.01.2024 20.05", "2024-01-31T20:05:00"},
      {"2024/1/31", "2024-01-31T00:00:00"},
      {"1749-02", "1749-02-01T00:00:00"},
      {"1/31/2024 8:05:09 PM", "2024-01-31T20:05:09"},
      {"1/31/24 12:05 am", "2024-01-31T00:05:00"},
      {"31/01/2024 20:05", "2024-01-31T20:05:00"},
      {"01.02.2024 20:05", "2024-02-01T20:05:00"},
      {"31-Jan-24", "2024-01-31T00:00:00"},
      {"January 31st, 2024 at 8 PM", "2024-01-31T20:00:00"},
      {"Wed, 31 Jan 2024 20:05:09 GMT", "2024-01-31T20:05:09Z"},
      {"Wed Jan 31 20:05:09 2024", "2024-01-31T20:05:09"},
      {"2024-01-31T08-05:00", "2024-01-31T08:00:00-05:00"},
      {"2024-01-31T08-05", "2024-01-31T08:00:00-05:00"},
      {"2024-01-31T08Z", "2024-01-31T08:00:00Z"},
      {"2024-01-31T08:30.5", "2024-01-31T08:30:30"},
      {"2024-01-31T08.25", "2024-01-31T08:15:00"},
      {"2024-01-31T20-05-09", "2024-01-31T20:05:09"},
      {"20240131T0830,5", "2024-01-31T08:30:30"},
      {"2024-W05-3", "2024-01-31T00:00:00"},
      {"2020W537T20:05", "2021-01-03T20:05:00"},
      {"2025-W01", "2024-12-30T00:00:00"},
      {"2024-366T20:05", "2024-12-31T20:05:00"},
      {"2024031T2005", "2024-01-31T20:05:00"},
      {"2024Q3", "2024-07-01T00:00:00"},
      {"31.01.2024 20:00 - 31.01.2024 21:00", "2024-01-31T20:00:00"},
      {"31/Jan/2024:20:05:09 +0000", "2024-01-31T20:05:09Z"},
  };
  for (const auto& [written, meant] : cases) {
    EXPECT_THAT(times_of(fmt::format("when;v\n{};1\n", written)), ElementsAre(meant)) << written;
  }
}

TEST(ReadTimes, ReadsNumbersByTheirSizeAndName) {
  const std::pair<const char*, const char*> cases[] = {
      {"time,v\n1706731509,1\n1706731510,5\n", "2024-01-31T20:05:09Z"},
      {"1706731509.1,1\n1706731510.1,5\n", "2024-01-31T20:05:09.100Z"},
      {"ts,v\n1706731509250,1\n1706731510250,5\n", "2024-01-31T20:05:09.250Z"},
      {"ts,v\n1706731509000000001,1\n1706731510000000001,5\n", "2024-01-31T20:05:09.000000001Z"},
      {"date,v\n20240131,1\n20240201,5\n", "2024-01-31T00:00:00"},
      {"date,v\n45322.8333333,1\n45322.875,5\n", "2024-01-31T20:00:00"},
      {"Time (ms),v\n1500,1\n1510,5\n", "PT1.5S"},
  };
  for (const auto& [text, meant] : cases)
    EXPECT_THAT(times_of(text), ElementsAre(meant, ::testing::_)) << text;
  EXPECT_THAT(parse_table("t,v\n0,1\n1,5\n").notes, Contains(HasSubstr("no unit")));
}

TEST(ReadTimes, LeavesAReadingThatIsNamedLikeATime) {
  const Table table = parse_table("id,response_time_ms\n1,30\n2,10\n3,50\n4,20\n");
  EXPECT_EQ(table.columns.front().name, "response_time_ms");
  EXPECT_TRUE(table.times.nanoseconds.empty());
}

TEST(ReadTimes, JoinsADateColumnAndAClockColumn) {
  EXPECT_THAT(times_of("Date;Time;v\n31/01/2024;23:30;1\n01/02/2024;00:30;5\n"),
              ElementsAre("2024-01-31T23:30:00", "2024-02-01T00:30:00"));
  EXPECT_THAT(times_of("1/31/2024 11:30 PM 1\n2/1/2024 12:30 AM 5\n"),
              ElementsAre("2024-01-31T23:30:00", "2024-02-01T00:30:00"));
}

TEST(ReadTimes, CarriesAClockPastMidnight) {
  EXPECT_THAT(times_of("23:59:59,1\n00:00:01,5\n"), ElementsAre("PT86399S", "PT86401S"));
}

TEST(ReadTimes, TellsMinutesAndSecondsFromHours) {
  EXPECT_THAT(times_of("59:59.5,1\n00:00.0,5\n"), ElementsAre("PT3599.5S", "PT3600S"));
  EXPECT_THAT(times_of("10:30,1\n31:00,5\n"), ElementsAre("PT630S", "PT1860S"));
  EXPECT_THAT(times_of("t (mm:ss),v\n10:30,1\n10:31,5\n"), ElementsAre("PT630S", "PT631S"));
  EXPECT_THAT(times_of("10:30,1\n10:31,5\n"), ElementsAre("PT37800S", "PT37860S"));
  EXPECT_THAT(parse_table("10:30,1\n10:31,5\n").notes, Contains(HasSubstr("mm:ss")));
  EXPECT_THAT(times_of("01:00:00,1\n100:00:00,5\n"), ElementsAre("PT3600S", "PT360000S"));
}

TEST(ReadTimes, KeepsARange) {
  const std::string text =
      "2024-01-31T23:00+01:00,1\n2024-02-01T00:30+01:00,5\n2024-02-01T23:00+01:00,2\n2024-03-01T00:"
      "00+01:00,3\n";
  EXPECT_EQ(times_of(text, {.from = "2024-02-01"}).size(), 3);
  EXPECT_EQ(times_of(text, {.from = "2024-02-01T00:00Z"}).size(), 2);
  EXPECT_EQ(times_of(text, {.to = "2024-02-01"}).size(), 3);
  EXPECT_EQ(times_of(text, {.from = "2024-02", .to = "2024-02"}).size(), 2);
  EXPECT_THAT(times_of("t (s),v\n30,1\n60,5\n90,2\n", {.from = "1min", .to = "75"}),
              ElementsAre("PT60S"));
  EXPECT_THAT(refusal(text, {.from = "2025"}), HasSubstr("the times run from 2024-01-31T23:00"));
  EXPECT_THAT(refusal(text, {.to = "soon"}), HasSubstr("--to is 'soon'"));
  EXPECT_THAT(refusal("1\n5\n", {.to = "2024"}), HasSubstr("no times"));
}

TEST(ReadTimes, OrdersZonedTimesByUtc) {
  const Timeline times = parse_table("2024-10-27T02:30+02:00,1\n2024-10-27T02:00+01:00,5\n").times;
  EXPECT_EQ(times.nanoseconds[1] - times.nanoseconds[0], 1'800'000'000'000);
}

TEST(ReadTimes, SettlesTheDateOrderFromAnyRow) {
  EXPECT_EQ(times_of("01/02/2024,1\n13/02/2024,5\n").front(), "2024-02-01T00:00:00");
  EXPECT_EQ(times_of("01/02/2024,1\n01/13/2024,5\n").front(), "2024-01-02T00:00:00");
  EXPECT_EQ(times_of("24-01-30,1\n24-01-31,5\n").front(), "2024-01-30T00:00:00");
  EXPECT_EQ(times_of("30-01-24,1\n31-01-24,5\n").front(), "2024-01-30T00:00:00");
}

TEST(ReadTimes, RefusesToGuessTheDateOrder) {
  const std::string text = "01/02/2024,1\n01/03/2024,5\n";
  EXPECT_THAT(refusal(text), HasSubstr("set --date-order to day-first or month-first"));
  EXPECT_EQ(times_of(text, {.date_order = DateOrder::month_first}).back(), "2024-01-03T00:00:00");
  EXPECT_EQ(refusal(text, {.read_times = false}), "(accepted)");
}

TEST(ReadTimes, NamesTheLineOfABadTime) {
  EXPECT_THAT(refusal("2024-02-28,1\n2024-02-30,5\n"),
              HasSubstr("line 2: '2024-02-30' is not a date"));
  EXPECT_THAT(refusal("13/01/2024,1\n01/14/2024,5\n"), HasSubstr("line 2: 01/14/2024"));
  EXPECT_THAT(refusal("2024-01-01,1\nsoon,2\n2024-01-03,5\n"),
              HasSubstr("line 2: 'soon' is not a time"));
}

TEST(Durations, ReadAndPrint) {
  EXPECT_EQ(parse_duration("1d").count(), 86'400);
  EXPECT_EQ(parse_duration("1.5 Hours").count(), 5400);
  EXPECT_EQ(format_duration(parse_duration("90s")), "1.5 min");
  for (const char* text : {"", "5", "d", "-1d", "1M", "infs"}) {
    EXPECT_THROW(parse_duration(text), InvalidArgument) << text;
  }
}

}  // namespace
}  // namespace kalta
