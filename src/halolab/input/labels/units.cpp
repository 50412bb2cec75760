#include "halolab/input/labels/dimension.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "halolab/input/spelling.hpp"

namespace halolab::labels {
namespace {

// Drops a leading factor, and the signs that only join words or mark a power.
std::string bare_unit(std::string_view units) {
  std::string unit = normalised(units);
  if (!unit.empty() && std::isdigit(static_cast<unsigned char>(unit.front())) != 0)
    unit.erase(0, unit.find_first_not_of("0123456789.e+-^"));
  std::erase_if(
      unit, [](char c) { return std::string_view(" _.*^()").find(c) != std::string_view::npos; });
  return unit;
}

bool is_pressure_without_prefix(std::string_view unit) {
  constexpr std::array known{"pa",         "pascal",
                             "bar",        "atm",
                             "atmosphere", "standardatmosphere",
                             "torr",       "technicalatmosphere",
                             "psi",        "barye",
                             "mhg",        "meterhg",
                             "inhg",       "inchhg",
                             "mh2o",       "n/m2",
                             "nm-2",       "newton/meter2",
                             "kgm-1s-2",   "kg/m/s2",
                             "kg/ms2",     "dyn/cm2",
                             "dyncm-2"};
  return std::any_of(known.begin(), known.end(), [unit](std::string_view each) {
    return unit == each || unit == std::string(each) + 's';
  });
}

}  // namespace

bool is_pressure_unit(std::string_view units) {
  constexpr std::array prefixes{"",     "n",    "u",    "µ",     "m",    "c",     "d",     "da",
                                "h",    "k",    "g",    "t",     "nano", "micro", "milli", "centi",
                                "deci", "deca", "deka", "hecto", "kilo", "mega",  "giga",  "tera"};
  const std::string unit = bare_unit(units);
  // These two are the custom of meteorology and oceanography, but "dB" is a decibel.
  if (unit == "mb" || (unit == "db" && trimmed(units) != "dB")) return true;
  return std::any_of(prefixes.begin(), prefixes.end(), [&unit](std::string_view prefix) {
    return unit.starts_with(prefix) && is_pressure_without_prefix(unit.substr(prefix.size()));
  });
}

}  // namespace halolab::labels
