#include <fmt/core.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <random>

#include "kalta/table.hpp"
#include "table/refusal.hpp"

namespace kalta {
namespace {

using test::refusal;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::NanSensitiveDoubleEq;
using ::testing::Pointwise;

std::vector<double> values_of(const std::string& text, const ReadOptions& options = {}) {
  try {
    return parse_table(text, options).columns.front().values.to_float64();
  } catch (const InvalidArgument& error) {
    ADD_FAILURE() << text << '\n' << error.what();
    return {};
  }
}

TEST(ReadText, FindsTheSameValuesInEveryLayout) {
  for (const char* text : {
           "1.5\n-2\n30.25\n",
           "value\n1.5\n-2\n30.25",
           "value\r\n1.5\r\n-2\r\n30.25\r\n\r\n",
           "value\r1.5\r-2\r30.25\r",
           "\ufeff1.5\n-2\n30.25\n",
           "value\n1,5\n-2\n30,25\n",
           "1,5\n-2\n30,25\n",
           "  +1.5  \n\n \t\n\u22122\n3.025E+01\n",
           "# pump \"A\n1.5\n# paused\n-2\n30.25\n",
           "```csv\nvalue\n1.5\n-2\n30.25\n```\n",
           "value\n1.5\n-2\n30.25\n(3 rows)\n",
           "value\n1.5 kW\n-2 kW\n30.25 kW\n",
           "value\n$1.50\n($2.00)\n$30.25\n",
           "0,1.5\n1,-2\n2,30.25\n",
           ",0\n0,1.5\n1,-2\n2,30.25\n",
           "\"value\"\n\"1\" 1.5\n\"2\" -2\n\"3\" 30.25\n",
           "id,value,label\n7,1.5,0\n3,-2,1\n9,30.25,0\n",
           "name,value\na,1.5\nb,-2\nc,30.25\nTotal,29.75\n",
           "Rate,100\nname,level\na,1.5\nb,-2\nc,30.25\n",
           "value,note\n1.5,5\" pipe\n-2,\"a, \"\"b\"\"\nc\"\n30.25,caf\xe9, and more\n",
           "day;value\n2024-01-01;1,5\n2024-01-02;-2\n2024-01-03;30,25\n;\n;\n",
           "sep=;\nvalue;day;\n1,5;2024-01-01;\n-2;2024-01-02;\n30,25;2024-01-03;\n",
           "day\tvalue\n2024-01-01\t1.5\n2024-01-02\t-2\n2024-01-03\t30.25\n",
           "day | value\n2024-01-01 | 1.5\n2024-01-02 | -2\n2024-01-03 | 30.25\n",
           "when value\n2024-01-01 08:00  1.5\n2024-01-02 08:00   -2\n2024-01-03 08:00\t30.25\n",
           "\"day\", \"value\"\n\"2024-01-01\", \"1,5\"\n\"2024-01-02\", \"-2\"\n2024-01-03, "
           "\"30,25\"",
           "Pump "
           "4\n\nday,value\n,kW\n2024-01-01,1.5\n,\n2024-01-02,-2\n2024-01-03,30.25\nSum,29.75",
           "day,value\n2024-01-01,1.5\nday,value\n2024-01-02,-2\n2024-01-03,30.25\n",
           "Seconds,0\n0.0,1.5\n0.1,-2\n0.2,30.25\n",
       }) {
    EXPECT_THAT(values_of(text), ElementsAre(1.5, -2, 30.25)) << text;
  }
}

TEST(ReadText, NamesColumnsFromTheRightRow) {
  for (const char* text : {
           "Plant 4\ntimestamp,flow\n2024-01-01,1\n2024-01-02,5\n",
           "timestamp,flow\nUTC,l/s\n2024-01-01,1\n2024-01-02,5\n",
           "Where,Readings\ntimestamp,flow\n2024-01-01,1\n2024-01-02,5\n",
           "# made by hand\n# t flow\n0.5 1\n1.5 5\n",
       }) {
    EXPECT_EQ(parse_table(text).columns.front().name, "flow") << text;
  }
}

TEST(ReadText, KeepsThePlaceOfAMissingValue) {
  for (const char* cell : {"NA", "n/a", "NaN", "null", "\"\"", "#N/A", "#DIV/0!", "-", "ERR"}) {
    EXPECT_THAT(values_of(fmt::format("1\n{}\n3\n", cell)),
                Pointwise(NanSensitiveDoubleEq(), {1.0, double{NAN}, 3.0}))
        << cell;
  }
  EXPECT_THAT(values_of("day,v\n2024-01-01,\n2024-01-02,2\n2024-01-03\n"),
              Pointwise(NanSensitiveDoubleEq(), {double{NAN}, 2.0, double{NAN}}));
  EXPECT_THAT(values_of("2024-01-01 08:00:00,\n2024-01-01 09:00:00,25\n"),
              Pointwise(NanSensitiveDoubleEq(), {double{NAN}, 25.0}));
  EXPECT_THAT(parse_table("about 1\n2\n3\n").notes, Contains(HasSubstr("taken as the header")));
  EXPECT_THAT(parse_table("1\nERR\n3\n").notes, Contains(HasSubstr("'ERR' on line 2")));
  EXPECT_THAT(parse_table("1\n\n3\n").notes, Contains(HasSubstr("1 empty line")));
}

TEST(ReadText, SettlesThousandsFromTheWholeColumn) {
  EXPECT_THAT(values_of("a;v\nx;1.234\nx;2.345,5\nx;7\n"), ElementsAre(1234, 2345.5, 7));
  EXPECT_THAT(values_of("a;v\nx;1,234\nx;2,5\nx;7\n"), ElementsAre(1.234, 2.5, 7));
  EXPECT_THAT(values_of("a,v\nx,\"1,234\"\nx,\"1,234,567\"\n"), ElementsAre(1234, 1234567));
  EXPECT_THAT(values_of("a;v\nx;1\u00a0234,5\nx;12'000\n"), ElementsAre(1234.5, 12000));
  EXPECT_THAT(values_of("v;w\n1,234;2,5\n7;1\n"), ElementsAre(1.234, 7));
  EXPECT_THAT(values_of("a,v\nx,+ 1.5\nx,- 12.5\n"), ElementsAre(1.5, -12.5));
  EXPECT_THAT(values_of("1.234\n7\n"), ElementsAre(1.234, 7));

  const std::string unsettled = "a;v\nx;1.234\nx;987\n";
  EXPECT_THAT(refusal(unsettled), HasSubstr("--decimal"));
  EXPECT_THAT(values_of(unsettled, {.decimal = ','}), ElementsAre(1234, 987));
  EXPECT_THAT(values_of(unsettled, {.decimal = '.'}), ElementsAre(1.234, 987));
}

TEST(ReadText, ReadsRoundTripDigitsBitForBit) {
  std::mt19937_64 random(1);
  std::vector<double> values{-0.0, 1.7976931348623157e308, 0.1};
  while (values.size() < 20'000) {
    if (const auto value = std::bit_cast<double>(random()); std::isnormal(value))
      values.push_back(value);
  }
  std::string text;
  for (const double value : values) text += fmt::format("{}\n", value);
  const std::vector<double> read = values_of(text);
  ASSERT_EQ(read.size(), values.size());
  EXPECT_EQ(std::memcmp(read.data(), values.data(), values.size() * sizeof(double)), 0);
}

TEST(ReadText, KeepsIntegersThatFloat64WouldRound) {
  const Table table = parse_table("a,b\n-9007199254740993,18446744073709551615\n5,1\n0,7\n");
  ASSERT_EQ(table.columns.size(), 2);
  EXPECT_EQ(table.columns[0].values.dtype(), DType::int64);
  EXPECT_EQ(*static_cast<const std::int64_t*>(table.columns[0].values.data()), -9007199254740993);
  EXPECT_EQ(table.columns[1].values.dtype(), DType::uint64);
  EXPECT_EQ(*static_cast<const std::uint64_t*>(table.columns[1].values.data()), UINT64_MAX);
  EXPECT_THAT(parse_table("9007199254740993\nNA\n1\n").notes, Contains(HasSubstr("rounded")));
}

TEST(ReadText, ChoosesColumnsByNameOrPosition) {
  const std::string text = "row,Flow,unit,heat,is_bad\n0,5,7,2,0\n1,3,7,x2,1\n2,9,7,4,0\n";
  EXPECT_THAT(refusal(text, {.columns = {"heat"}}),
              HasSubstr("column 'heat': line 3: 'x2' is not a number"));
  EXPECT_THAT(values_of(text, {.columns = {"flow"}}), ElementsAre(5, 3, 9));
  EXPECT_THAT(values_of(text, {.columns = {"2"}}), ElementsAre(7, 7, 7));
  EXPECT_THAT(refusal(text, {.columns = {"speed"}}), HasSubstr("use one of 'row', 'Flow'"));
}

TEST(ReadText, PassesOverCountersAndFlags) {
  const Table table = parse_table("seq,faulty,heat\n1,0,20\n2,1,25\n9,0,21\n");
  ASSERT_EQ(table.columns.size(), 1);
  EXPECT_EQ(table.columns.front().name, "heat");
  EXPECT_THAT(table.notes, ElementsAre(HasSubstr("'seq'"), HasSubstr("'faulty'")));
}

TEST(ReadText, WaitsForASensorThatStartsLate) {
  std::string text = "level\n";
  for (int row = 0; row < 5000; ++row) text += "NA\n";
  const std::vector<double> values = values_of(text + "7\n");
  ASSERT_EQ(values.size(), 5001);
  EXPECT_EQ(values.back(), 7);
}

TEST(ReadText, ConvertsANamedEncoding) {
  EXPECT_EQ(parse_table("\xb0"
                        "C\n1\n2\n",
                        {.encoding = "latin1"})
                .columns.front()
                .name,
            "°C");
  const std::string utf16{'\xff', '\xfe', '1', 0, '\n', 0, '2', 0};
  EXPECT_THAT(refusal(utf16), HasSubstr("--encoding"));
  EXPECT_THAT(values_of(utf16, {.encoding = "utf-16"}), ElementsAre(1, 2));
  EXPECT_THAT(refusal("1\n", {.encoding = "runes"}), HasSubstr("no encoding 'runes'"));
}

TEST(ReadText, NamesTheCauseOfARefusal) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "empty"},
      {"time,value\n", "no data rows"},
      {"name\nann\nbob\n", "line 3 holds the text 'bob'"},
      {"day,name\n2024-01-01,ann\n2024-01-02,bob\n", "no column of readings"},
      {"n,name\n1,ann\n2,bob\n3,cy\n", "no column of readings"},
      {"1.5,2,7,3\n", "one data row"},
      {"nan\nnan\n", "no values"},
      {"n,value\n0,\n1,\n2,\n", "'value' has no values"},
      {"1\n2\nabout 3\n4\n", "line 3: 'about 3' is not a number"},
      {"1\n2\n1e999\n4\n", "line 3"},
      {"a;v\nx;1.5\nx;2,5\n", "line 3: '2,5' does not fit the decimal mark"},
      {"v\n900 kB\n1.2 MB\n", "line 3: '1.2 MB' has another unit"},
      {"23,5\n24,1\n22,9\n", "one number or two"},
      {"day,v\n2024-01-01,1,5\n2024-01-02,2,5\n", "names 2 columns but the rows have 3"},
      {"day,v\n2024-01-01,1\n2024-01-02,2,5\n2024-01-03,1\n", "line 3 has 3 cells"},
      {"1.5 2.5\n3.5\n4.5 1.5\n", "line 2 has 1 cell"},
      {"v,note\n1,a\n2,\"b\n3,c\n", "line 3 opens a quote"},
      {std::string(2 << 20, '1'), "over 1 MiB"},
  };
  for (const auto& [text, cause] : cases) EXPECT_THAT(refusal(text), HasSubstr(cause));
}

TEST(ReadText, ReadsOrRefusesAnyDamagedFile) {
  const std::string sound =
      "Title\ntime;id;value\n31.01.24 08:00:01,5 +01:00;a;1.234,5\n1.2.24 9:00 PM;\"b\";-2e3\n";
  const std::string bytes = "0123456789,;.:\"\n\r\t -+/#TZe\xff";
  std::mt19937 random(2);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = sound;
    for (int edit = 0; edit < 1 + trial % 8; ++edit) {
      const std::size_t place = random() % text.size();
      text.replace(place, trial % 3, 1, bytes[random() % bytes.size()]);
    }
    if (refusal(text) != "(accepted)") continue;
    const Table table = parse_table(text);
    const auto times = std::ssize(table.times.nanoseconds);
    EXPECT_TRUE(times == 0 || times == table.columns.front().values.size()) << text;
  }
}

}  // namespace
}  // namespace kalta
