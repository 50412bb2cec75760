#include <gmock/gmock.h>

#include <cmath>

#include "halolab/input/labels/dimension.hpp"
#include "halolab/input/labels/encoding.hpp"
#include "halolab/input/labels/orientation.hpp"
#include "input/support.hpp"

namespace halolab::labels {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::refusal;

const Target four_by_three{{'y', {3}, true}, {'x', {4}, true}};

Remarks remarks_on_side(const Coordinate& coordinate) {
  Remarks remarks;
  orient({{{coordinate.name, 4, coordinate}}}, {{'y', {4}, true}}, {}, remarks);
  return remarks;
}

std::string refusal_of(const std::vector<Dimension>& dimensions, const Selection& select = {}) {
  Remarks remarks;
  return refusal([&] { orient({dimensions}, four_by_three, {.select = select}, remarks); });
}

TEST(Labels, KnowAPressureByItsUnit) {
  for (const char* unit :
       {"Pa",    "hPa",         "MPa",        "pascal",   "Pascals", "hectopascals", "bar",
        "bars",  "dbar",        "decibar",    "decibars", "db",      "mb",           "millibars",
        "atm",   "atmospheres", "Torr",       "psi",      "mm_Hg",   "100 Pa",       "1e4 Pa",
        "N m-2", "kN/m^2",      "kg m-1 s-2", " hPa "})
    EXPECT_TRUE(is_pressure_unit(unit)) << unit;
  for (const char* unit : {"", "m", "km", "1", "dB", "K", "days", "kg m-3", "Pa s-1", "barn", "s"})
    EXPECT_FALSE(is_pressure_unit(unit)) << unit;
}

TEST(Labels, PutAttributesBeforeNames) {
  const auto direction = [](const Coordinate& coordinate) {
    return direction_of({"row", 2, coordinate});
  };
  EXPECT_EQ(direction({}), Direction::y);
  EXPECT_EQ(direction({.axis = "X", .units = "hPa"}), Direction::x);
  EXPECT_EQ(direction({.axis = "T"}), Direction::unknown);
  EXPECT_EQ(direction({.units = "degreesE"}), Direction::x);
  EXPECT_EQ(direction({.standard_name = "grid_longitude"}), Direction::x);
  EXPECT_EQ(direction({.standard_name = "ocean_sigma_coordinate"}), Direction::vertical);
  EXPECT_EQ(direction({.positive = "UP"}), Direction::vertical);
}

TEST(Labels, TakeTheSignOfAVerticalFromPositiveFirst) {
  EXPECT_TRUE(counts_downward({.standard_name = "depth_below_geoid"}));
  EXPECT_TRUE(counts_downward({.standard_name = "sea_water_pressure"}));
  EXPECT_TRUE(counts_downward({.standard_name = "height", .positive = "Down"}));
  EXPECT_FALSE(counts_downward({.standard_name = "atmosphere_ln_pressure_coordinate"}));
  EXPECT_FALSE(counts_downward({.units = "hPa", .positive = "up"}));
}

TEST(Labels, WarnOfASignThatIsInDoubt) {
  const std::vector<double> centres{0.125, 0.375, 0.625, 0.875};
  EXPECT_THAT(remarks_on_side({"depth", centres}).warnings,
              ElementsAre(HasSubstr(R"(positive = "down")")));
  EXPECT_THAT(
      remarks_on_side({.values = centres, .standard_name = "depth", .positive = "up"}).warnings,
      ElementsAre(HasSubstr("although")));
  EXPECT_THAT(remarks_on_side({.name = "depth", .values = centres, .positive = "up"}).warnings,
              IsEmpty());
}

TEST(Labels, MatchTheGridIfEachCoordinateIsInItsCell) {
  for (const std::vector<double>& values : std::vector<std::vector<double>>{
           {0, 0.25, 0.5, 0.75}, {0, 1 / 3.0, 2 / 3.0, 1}, {0, 0.25, 0.5, 0.75, 1}})
    EXPECT_THAT(remarks_on_side({"y", values}).warnings, IsEmpty());
  EXPECT_THAT(remarks_on_side({"y", {3, 2, 1, 0}}).warnings,
              ElementsAre(HasSubstr("grid.y = [-0.5, 3.5]")));
  EXPECT_THAT(remarks_on_side({.values = {5, 15, 25, 35}, .positive = "down"}).warnings,
              ElementsAre(HasSubstr("grid.y = [-40, 0]")));
}

TEST(Labels, RefuseCoordinatesAHundredthOfACellFromEven) {
  EXPECT_NO_THROW(remarks_on_side({"y", {0, 1.009, 2, 3}}));
  for (const double second : {1.011, double{NAN}})
    EXPECT_THAT(refusal([&] { remarks_on_side({"y", {0, second, 2, 3}}); }), HasSubstr("unevenly"));
}

TEST(Labels, ShowASelectThatLeavesTheMap) {
  EXPECT_THAT(refusal_of({{"lat", 3}, {"lon", 4}, {"level", 3}, {"valid time", 4}}),
              EndsWith(R"(select = { level = 0, "valid time" = 0 })"));
  EXPECT_THAT(refusal_of({{"", 3}, {"", 1}, {"", 3}, {"", 4}}), EndsWith("select = { 0 = 0 }"));
  EXPECT_THAT(refusal_of({{"t", 9}, {"z", 2}, {"y", 3}, {"x", 4}}, {{"t", 5}}),
              EndsWith("select = { t = 5, z = 0 }"));
  EXPECT_THAT(refusal_of({{"t", 9}, {"y", 5}, {"x", 4}}), EndsWith("the grid needs (3, 4)"));
}

TEST(Labels, RefuseASelectThatTheArrayCannotMeet) {
  const std::vector<Dimension> records{{"time", 2}, {"y", 3}, {"x", 4}};
  EXPECT_THAT(refusal_of(records, {{"tiem", 0}}), HasSubstr(R"(did you mean "time"?)"));
  EXPECT_THAT(refusal_of(records, {{"3", 0}}), HasSubstr("no such dimension"));
  EXPECT_THAT(refusal_of(records, {{"time", 2}}), HasSubstr("from 0 to 1"));
  EXPECT_THAT(refusal_of(records, {{"time", -3}}), HasSubstr("from -1 to -2"));
  EXPECT_THAT(refusal_of(records, {{"time", 0}, {"0", 1}}), HasSubstr("twice"));
  EXPECT_THAT(refusal_of(records, {{"x", 0}}), HasSubstr("(2, 3) after select"));
}

TEST(Labels, UnpackAfterTheSignAndTheMarks) {
  const Encoding encoding({.kind = NumberKind::signed_integer,
                           .bytes = 1,
                           .attributes = {{"scale_factor", {{0.5}}},
                                          {"add_offset", {{1}}},
                                          {"unitSI", {{10}}},
                                          {"_FillValue", {{-1}}}},
                           .is_unsigned = "true"});
  EXPECT_EQ(encoding.value(-2), (254 * 0.5 + 1) * 10);
  EXPECT_TRUE(std::isnan(encoding.value(-1)));
}

}  // namespace
}  // namespace halolab::labels
