#include "kalta/series.hpp"

#include <gmock/gmock.h>

#include <array>

#include "kalta/error.hpp"

namespace kalta {
namespace {

using testing::ElementsAre;

TEST(SeriesView, ReadsAnyNumericRange) {
  EXPECT_THAT(SeriesView(std::vector{1.5F, -2.0F}).to_float64(), ElementsAre(1.5, -2));
  EXPECT_THAT(SeriesView(std::array<std::int8_t, 2>{-128, 7}).to_float64(), ElementsAre(-128, 7));
  EXPECT_THAT(SeriesView(std::array<std::uint16_t, 1>{65535}).to_float64(), ElementsAre(65535));
}

TEST(SeriesView, FollowsAStrideInEitherDirection) {
  const std::array values{1, 2, 3, 4, 5};
  EXPECT_THAT(SeriesView(values.data(), 3, 2).to_float64(), ElementsAre(1, 3, 5));
  EXPECT_THAT(SeriesView(&values.back(), 2, -1).to_float64(), ElementsAre(5, 4));
}

TEST(SeriesView, RefusesANegativeSizeOrANullPointer) {
  const double value = 1;
  EXPECT_THROW(SeriesView(&value, -1), InvalidArgument);
  EXPECT_THROW(SeriesView(nullptr, DType::float64, 1, 8), InvalidArgument);
}

}  // namespace
}  // namespace kalta
