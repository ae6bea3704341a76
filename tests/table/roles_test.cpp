#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "kalta/table.hpp"
#include "table/refusal.hpp"

namespace kalta {
namespace {

using test::refusal;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string lines(const std::string& header, int rows, const std::function<std::string(int)>& row) {
  std::string text = header.empty() ? "" : header + '\n';
  for (int i = 0; i < rows; ++i) text += row(i) + '\n';
  return text;
}

std::string at_minute(int minute) {
  return fmt::format("2024-05-{:02} {:02}:{:02}", 13 + minute / 1440, minute / 60 % 24,
                     minute % 60);
}

double wave(int i, double level = 20) {
  return std::round(100 * (level + std::sin(i / 7.0))) / 100;
}

std::vector<std::string> names_in(const Table& table) {
  std::vector<std::string> names;
  for (const Column& column : table.columns) names.push_back(column.name);
  return names;
}

std::int64_t missing_in(const Table& table) {
  return std::ranges::count_if(table.columns.front().values.to_float64(),
                               [](double value) { return std::isnan(value); });
}

TEST(Roles, NoNameDropsAReading) {
  for (const char* name :
       {"NO",     "NO2",    "No3", "Ts",           "Ts_Avg", "TS_1_1_1", "Ts [degC]", "Is",
        "Is (A)", "Id",     "Id1", "temp_anomaly", "hr",     "min",      "day",       "class",
        "index",  "status", "T",   "sensor",       "uptime"}) {
    for (const double scale : {1.0, 100.0}) {
      const Table table = parse_table(lines(fmt::format("time,{},O3", name), 300, [&](int i) {
        return fmt::format("{},{:.6g},{}", at_minute(i), scale * wave(i * i), wave(i));
      }));
      EXPECT_THAT(names_in(table), ElementsAre(name, "O3")) << scale;
      EXPECT_THAT(table.ids, IsEmpty()) << name;
    }
  }
}

TEST(Roles, NamesEveryColumnThatIsNotUsed) {
  const Table table =
      parse_table(lines("n,time,heat,note,is_fault,unit_price,hour,mixed", 200, [](int i) {
        return fmt::format("{},{},{},ok,{},3,{},{}", i, at_minute(10 * i), wave(i), i % 50 == 0,
                           i / 6 % 24, i % 5 == 0 ? "about 3" : std::to_string(i % 7));
      }));
  EXPECT_THAT(names_in(table), ElementsAre("heat"));
  for (const char* name : {"'n'", "'note'", "'is_fault'", "'unit_price'", "'hour'", "'mixed'"})
    EXPECT_THAT(table.notes, Contains(HasSubstr(name)));
  EXPECT_THAT(table.unread, ElementsAre(HasSubstr("'mixed'")));
}

TEST(Roles, AFewUnreadableCellsAreLostReadings) {
  const Table table = parse_table(
      lines("v", 100, [](int i) { return i == 40 ? ">900" : fmt::format("{}", wave(i)); }));
  EXPECT_EQ(missing_in(table), 1);
  EXPECT_THAT(table.notes, Contains(HasSubstr("'>900' on line 42")));
  EXPECT_THAT(table.unread, ElementsAre("1 cell of 'v' cannot be read"));
}

TEST(Roles, FindsReadingsAfterManyWords) {
  const Table table = parse_table(lines("time,state", 1500, [](int i) {
    return at_minute(i) + (i < 1200 ? ",unavailable" : fmt::format(",{}", wave(i)));
  }));
  EXPECT_EQ(missing_in(table), 1200);
}

TEST(Ids, AreTextThatRecursWhereTimesRepeat) {
  const Table table = parse_table(lines("table,time,value,what,unit,where,quality", 400, [](int i) {
    return fmt::format("{},{},{},{},{},S{},{}", i % 4, at_minute(i / 4), wave(i / 4, 10 * (i % 4)),
                       i % 2 ? "co2" : "heat", i % 2 ? "ppm" : "C", i / 2 % 2,
                       i % 37 ? "good" : "bad");
  }));
  EXPECT_THAT(table.ids, ElementsAre("heat S0", "co2 S0", "heat S1", "co2 S1"));
  EXPECT_THAT(names_in(table), ElementsAre("value"));
}

TEST(Ids, MayBeWholeNumbersOrLookLikeComments) {
  const auto ids_of = [](const std::vector<std::string>& ids) {
    return parse_table(lines("store,time,sales", 300,
                             [&](int i) {
                               return fmt::format("{},{},{}", ids[i % 3], at_minute(i / 3),
                                                  wave(i / 3, 10 * (i % 3)));
                             }))
        .ids;
  };
  for (const std::vector<std::string>& ids : {std::vector<std::string>{"7", "3", "12"},
                                              {"A", "#2", "% load"},
                                              {"#1", "#2", "#3"},
                                              {"1A", "2B", "3C"}})
    EXPECT_EQ(ids_of(ids), ids);
}

TEST(Ids, NeedNotShareTheirTimes) {
  const auto row = [](int id, int i) {
    return fmt::format("{}:{:02},{},{}", at_minute(5 * i), (i * i + 31 * id) % 60,
                       id ? "co2" : "heat", wave(i, id ? 600 : 20));
  };
  EXPECT_THAT(parse_table(lines("time,what,v", 400, [&](int i) { return row(i % 2, i / 2); })).ids,
              ElementsAre("heat", "co2"));
  EXPECT_THAT(
      parse_table(lines("time,what,v", 400, [&](int i) { return row(i / 200, i % 200); })).ids,
      ElementsAre("heat", "co2"));
}

TEST(Ids, MayBeWholeNumbersWithTheirOwnTimes) {
  const Table table = parse_table(lines("item,clock,v", 400, [](int i) {
    return fmt::format("{},{},{}", 23001 + i % 2, 1715600000 + i / 2 * 60 + i % 2 * 7,
                       wave(i / 2, i % 2 * 900));
  }));
  EXPECT_THAT(table.ids, ElementsAre("23001", "23002"));
}

TEST(Ids, AreNotStatesFlagsOrReadings) {
  for (const auto& label : std::vector<std::function<std::string(int)>>{
           [](int i) { return i / 40 % 2 ? "running" : "idle"; },
           [](int i) { return i % 29 ? "good" : "bad"; },
           [](int i) { return i * i % 7 < 2 ? "A" : "B"; },
           [](int i) { return std::to_string(i * i % 13); }}) {
    for (const int rows_a_minute : {1, 6}) {
      const Table table = parse_table(lines("time,mode,v", 600, [&](int i) {
        return fmt::format("{},{},{}", at_minute(i / rows_a_minute), label(i),
                           wave(i, label(i) == "idle" ? 0 : 20));
      }));
      EXPECT_THAT(table.ids, IsEmpty()) << label(1) << ' ' << rows_a_minute;
    }
  }
}

TEST(Ids, ThatAreSpeltAlmostAlikeAreNoted) {
  const Table table = parse_table(lines("time,what,v", 40,
                                        [](int i) {
                                          return fmt::format("{},{},{},", at_minute(i / 2),
                                                             i == 8  ? "Heat"
                                                             : i % 2 ? "co2"
                                                                     : "heat",
                                                             wave(i));
                                        }),
                                  {.all_readings = true});
  EXPECT_THAT(table.notes, ElementsAre(HasSubstr("'heat' and 'Heat'")));
  EXPECT_THAT(names_in(table), ElementsAre("v"));
}

TEST(Ids, MayBeNamedTogether) {
  const std::string text = lines("a,b,v", 40, [](int i) {
    return fmt::format("00{},{},{}", i / 20, i % 2 ? "x" : "y", wave(i));
  });
  EXPECT_THAT(parse_table(text, {.id_column = "a"}).ids, ElementsAre("000", "001"));
  EXPECT_THAT(parse_table(text, {.id_column = {"b", "a"}}).ids,
              ElementsAre("y 000", "x 000", "y 001", "x 001"));
}

TEST(TimeRoles, JoinsDatesInParts) {
  const std::pair<std::string, std::function<std::string(int, int)>> cases[] = {
      {"year,month,day,hr",
       [](int day, int hour) { return fmt::format("2024,5,{},{}", day, hour); }},
      {"Hour,DD,MM,YY", [](int day, int hour) { return fmt::format("{},{},5,24", hour, day); }},
      {"an,mois,jour,heure",
       [](int day, int hour) { return fmt::format("2024,5,{},{}", day, hour); }},
      {"YEAR,DOY,HHMM",
       [](int day, int hour) { return fmt::format("2024,{},{}00", 121 + day, hour); }},
      {"dteday,hr", [](int day, int hour) { return fmt::format("2024-05-{},{}", day, hour); }},
      {"date,time", [](int day, int hour) { return fmt::format("202405{},{}:00", day, hour); }},
      {"Date,Time",
       [](int day, int hour) { return fmt::format("{}/05/2024,{:02}.00.00", day, hour); }},
      {"'date','time'",
       [](int day, int hour) { return fmt::format("'2024-05-{}','{}:00'", day, hour); }},
      {"date,interval", [](int day, int hour) {
         return fmt::format("2024-05-{},{:02}:00-{:02}:00", day, hour, hour + 1);
       }}};
  for (const auto& entry : cases) {
    const Table table = parse_table(lines(entry.first + ",v", 96, [&](int i) {
      return fmt::format("{},{}", entry.second(13 + i / 24, i % 24), wave(i));
    }));
    ASSERT_EQ(table.times.nanoseconds.size(), 96) << entry.first;
    EXPECT_EQ(format_time(table.times, 55), "2024-05-15T07:00:00") << entry.first;
    EXPECT_THAT(names_in(table), ElementsAre("v")) << entry.first;
  }
}

TEST(TimeRoles, AnHourAloneDoesNotOrderTheRows) {
  const Table table =
      parse_table(lines("hr,v", 240, [](int i) { return fmt::format("{},{}", i % 24, wave(i)); }));
  EXPECT_THAT(table.times.nanoseconds, IsEmpty());
  EXPECT_THAT(table.notes, Contains(HasSubstr("'hr'")));
}

TEST(TimeRoles, FindsTimesSince1970UnderAnyName) {
  for (const char* name : {"timestamps", "last_changed", "logged_at", "ds", "clock", "utc", "q"}) {
    const Table table = parse_table(lines(fmt::format("v,{}", name), 50, [](int i) {
      return fmt::format("{},{}", wave(i), 1715600000 + 5 * i);
    }));
    ASSERT_THAT(names_in(table), ElementsAre("v")) << name;
    EXPECT_EQ(format_time(table.times, 1), "2024-05-13T11:33:25Z");
  }
  const Table counter = parse_table(lines(
      "v,bytes", 50, [](int i) { return fmt::format("{},{}", wave(i), 1715600000 + i * i * i); }));
  EXPECT_THAT(counter.times.nanoseconds, IsEmpty());
}

TEST(TimeRoles, PrefersTheTimesThatTellRowsApart) {
  const Table table = parse_table(lines("_start,_stop,_time,v", 50, [](int i) {
    return fmt::format("2024-01-01,2024-06-01,{},{}", at_minute(i), wave(i));
  }));
  EXPECT_EQ(format_time(table.times, 3), "2024-05-13T00:03:00");
}

TEST(TimeRoles, TakesStepNumbersInAnyOrder) {
  const Table table = parse_table(lines("id,time,x", 40, [](int i) {
    return fmt::format("{},{},{}", i % 2, i / 2 * 7 % 20, wave(i));
  }));
  EXPECT_THAT(names_in(table), ElementsAre("x"));
  EXPECT_EQ(table.ids.size(), 2);
  EXPECT_EQ(table.steps.at(3), 7);
}

TEST(TimeRoles, ARowWithoutATimeKeepsItsPlace) {
  const auto with_row_20 = [](const std::string& row) {
    return parse_table(lines("time,v", 50, [&](int i) {
      return i == 20 ? row : fmt::format("{},{}", at_minute(i), wave(i));
    }));
  };
  const Table table = with_row_20("########,77");
  EXPECT_EQ(table.columns.front().values.to_float64().at(20), 77);
  EXPECT_EQ(format_time(table.times, 20), "2024-05-13T00:20:00");
  EXPECT_THAT(table.notes, Contains(HasSubstr("line 22")));

  const Table subtotal = with_row_20(",400\n" + at_minute(20) + ",20");
  EXPECT_EQ(missing_in(subtotal), 1);
  EXPECT_EQ(subtotal.unread.size(), 1);
  EXPECT_THAT(with_row_20("Logger restarted").notes,
              Contains(AllOf(HasSubstr("line 22"), HasSubstr("restarted"))));
  EXPECT_THAT(with_row_20("# paused").notes, Contains(HasSubstr("1 comment")));
}

Table with_code(double code, double level, int every, const ReadOptions& options = {},
                const std::string& name = "v") {
  return parse_table(
      lines(name, 200,
            [&](int i) { return fmt::format("{}", i % every == 5 ? code : wave(i, level)); }),
      options);
}

TEST(MissingCodes, RecurFarFromTheOtherValues) {
  for (const double code : {-9999.0, -200.0, 999.0, 99.0, 9999.9, -999.25, 9.91e37}) {
    const Table table = with_code(code, 20, 10);
    EXPECT_EQ(missing_in(table), 20) << code;
    EXPECT_THAT(table.notes, Contains(HasSubstr("--missing")));
  }
  EXPECT_EQ(missing_in(with_code(-9999, 20, 1000)), 0);
  EXPECT_EQ(missing_in(with_code(999, 1012, 10)), 0);
  EXPECT_EQ(missing_in(with_code(750, 20, 10)), 0);
  EXPECT_EQ(missing_in(with_code(99, 20, 10, {}, "cpu")), 0);
}

TEST(MissingCodes, CanBeNamedOrTurnedOff) {
  EXPECT_EQ(missing_in(with_code(-9999, 20, 10, {.missing = std::vector<double>()})), 0);
  EXPECT_EQ(missing_in(with_code(-1, 20, 10, {.missing = std::vector{-1.0}})), 20);
}

TEST(Headers, NamesWinOverUnitsAndSettings) {
  const auto plain = [](const char* start) {
    return [=](int i) { return fmt::format("{}{},{}", start, wave(i), wave(i, 5)); };
  };
  const auto counted = [](int i) { return fmt::format("{},{},{},", i, wave(i), wave(i, 5)); };
  const auto timed = [](int i) {
    return fmt::format("{},{},{}", at_minute(i), wave(i), wave(i, 5));
  };
  const std::pair<std::string, std::function<std::string(int)>> cases[] = {
      {"X,Force,Accel,Start,Increment,\nSequence,Volt,Volt,-3e-3,1e-5", counted},
      {"Export\n\n,Force,Accel\n,Analog,Analog\nDD.MM.YYYY hh:mm,[W],[V]", timed},
      {"TOA5,site,CR1000,1234,OS\nTIMESTAMP,Force,Accel\nTS,N,m/s^2\n,Avg,Smp", timed},
      {"#time,Force,Accel\n#utc,kN,g", timed},
      {"Title,\nChannels,2,,\nSamples,50,50,\nDimension,Time,Time,\nX0,0,0,\nEnd,,,\nX,Force,Accel,"
       "Comment",
       plain(",")},
      {"2024-05-12 23:59,Force,Accel", timed},
      {"100\n0.5\nForce,Accel", plain("")},
      {"time,Force,Accel\n2024-05-12 23:59,ERR,ERR", timed}};
  for (const auto& [header, row] : cases) {
    const Table table = parse_table(lines(header, 50, row), {.all_readings = true});
    EXPECT_THAT(names_in(table), ElementsAre("Force", "Accel")) << header;
    EXPECT_EQ(table.rows() - missing_in(table), 50) << header;
  }
}

TEST(Headers, TellsRepeatedNamesApartAndLendsTheTimeItsUnit) {
  const auto row = [](int i) {
    return fmt::format("{0},{1},{2},{2},{1}", i * 2, wave(i), wave(i, 5));
  };
  const Table table =
      parse_table(lines(",Left,,Right,\nTime,Power,Voltage,Power,Voltage\n(ms),W,V,W,V", 50, row));
  EXPECT_THAT(names_in(table),
              ElementsAre("Left Power", "Left Voltage", "Right Power", "Right Voltage"));
  EXPECT_EQ(format_time(table.times, 1), "PT0.002S");
}

TEST(Headers, MayBeGivenByLine) {
  const std::string text = lines("a,b\n1,2\n3,4\n10,20", 30,
                                 [](int i) { return fmt::format("{},{}", wave(i), wave(i, 5)); });
  const Table table = parse_table(text, {.header_row = 4});
  EXPECT_THAT(names_in(table), ElementsAre("10", "20"));
  EXPECT_EQ(table.rows(), 30);
  EXPECT_THAT(names_in(parse_table(text, {.header_row = 0})), ElementsAre("0", "1"));
  EXPECT_THAT(refusal(text, {.header_row = 99}), HasSubstr("--header-row is 99"));
}

TEST(Headers, BareNumbersAboveAreAStartAndARate) {
  const Table table = parse_table(
      lines("1715600000.000\n4.000", 50, [](int i) { return fmt::format("{}", wave(i, 70)); }));
  EXPECT_EQ(table.rows(), 50);
  EXPECT_EQ(format_time(table.times, 1), "2024-05-13T11:33:20.250Z");
}

TEST(Headers, SettingsBesideTheDataRefuseNothing) {
  const Table table =
      parse_table(lines("", 200,
                        [](int i) {
                          const char* setting = i == 0   ? "Length,200"
                                                : i == 1 ? "Interval,1e-3"
                                                : i == 6 ? "Source,CH1"
                                                         : ",";
                          return fmt::format("{},,{:.3f},{},", setting, i / 1000.0, wave(i));
                        }),
                  {.all_readings = true});
  EXPECT_THAT(names_in(table), ElementsAre("4"));
  EXPECT_EQ(table.rows(), 200);
  EXPECT_THAT(table.unread, IsEmpty());
}

TEST(Headers, AnotherTableBelowIsRefused) {
  const auto row = [](int i) { return fmt::format("{},{},{}", at_minute(i), wave(i), wave(i, 5)); };
  EXPECT_THAT(refusal(lines("time,a,b", 30, row) + lines("time,b,a", 30, row)),
              HasSubstr("line 32 starts another table"));
}

TEST(Separators, ACommaAndASpaceBeatSpaces) {
  const Table table = parse_table(lines("date, sensor, value", 40, [](int i) {
    return fmt::format("2023-01-{:02}, {} hall, {}", i / 2 + 1, i % 2 ? "South" : "North", wave(i));
  }));
  EXPECT_THAT(table.ids, ElementsAre("North hall", "South hall"));
}

// Over 2 MiB are read in pieces, whose edges fall within quoted cells and between doubtful numbers.
TEST(Pieces, GiveTheSameOnAnyThreads) {
  constexpr int rows = 150'000;
  const auto row = [](int i) {
    return fmt::format("{};{};{}",
                       i == rows - 9  ? "0,5"
                       : i == 140'000 ? "ERR"
                                      : fmt::format("{}.{:03}", 1 + i % 7, i % 1000),
                       i % 3 ? "\"a\n1;2\n\"\"b\"" : "c", i % 11);
  };
  const std::string text = lines("v;note;w", rows, row) + "Total;;7\n";
  for (const int threads : {1, 4}) {
    const Table table = parse_table(text, {}, {.threads = threads});
    const std::vector<double> values = table.columns.front().values.to_float64();
    ASSERT_EQ(values.size(), rows);
    for (int i = 0; i < 140'000; ++i) ASSERT_EQ(values[i], 1000 * (1 + i % 7) + i % 1000) << i;
    EXPECT_EQ(values.back(), 1000 * (1 + (rows - 1) % 7) + 999);
    EXPECT_THAT(
        table.notes,
        Contains(HasSubstr(fmt::format("'ERR' on line {}", 2 + 140'000 + 2 * (140'000 - 46'667)))));
    EXPECT_THAT(table.notes, Contains(HasSubstr("1 row below the data")));
  }
  EXPECT_THAT(refusal(text + "1;a;2;3\n1;a;2\n"),
              HasSubstr(fmt::format("line {} has 4 cells", 3 + rows + 2 * (rows - rows / 3))));
}

}  // namespace
}  // namespace kalta
