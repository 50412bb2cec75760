#include "halolab/measure/units.hpp"

#include <fmt/core.h>

namespace halolab {

std::string format_seconds(double seconds) {
  double value = seconds * 1e9;
  for (const char* unit : {"ns", "us", "ms", "s"}) {
    if (value < 999.5) return fmt::format("{:.3g} {}", value, unit);
    value /= 1000;
  }
  return fmt::format("{:.0f} s", seconds);
}

}  // namespace halolab
