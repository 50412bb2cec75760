#include "halolab/from_input/walls_and_regions.hpp"

#include <cmath>
#include <map>
#include <memory>

#include "halolab/input/expression.hpp"

namespace halolab {
namespace {

// Whether `value(s)` gets from s = 0 to s = 1 without a jump. Halving the interval soon shrinks
// any change but a jump.
template <class Value>
bool is_continuous(const Value& value, double at_start, double at_end) {
  constexpr int most_halvings = 20;
  const double small_change = std::abs(at_end - at_start) / 8;
  double start = 0.0;
  double end = 1.0;
  for (int n = 0; n < most_halvings; ++n) {
    if (std::abs(at_end - at_start) <= small_change) return true;
    const double middle = (start + end) / 2;
    const double at_middle = value(middle);
    const bool is_in_first_half = std::abs(at_middle - at_start) > std::abs(at_end - at_middle);
    (is_in_first_half ? end : start) = middle;
    (is_in_first_half ? at_end : at_start) = at_middle;
  }
  return false;
}

// A face may lie just outside the shape for which the expression was written, where it may switch
// to another value or have none. The cell's own value then stands.
double value_on(const RegionFace& face, const Grid& grid, Expression& expression) {
  const Offset outward = offset(face.side);
  const auto towards_face = [&](double share) {
    return expression(grid.x.within(face.i, 0.5 + 0.5 * share * outward.x),
                      grid.y.within(face.j, 0.5 + 0.5 * share * outward.y));
  };
  const double on_face = towards_face(1.0);
  const bool is_usable =
      std::isfinite(on_face) && is_continuous(towards_face, face.at_centre, on_face);
  return is_usable ? on_face : face.at_centre;
}

}  // namespace

RegionFaceValues values_on_region_faces(const Config& config) {
  const auto by_region = std::make_shared<std::map<int, Expression>>();
  int number = 0;
  for (const RegionInput& region : config.regions) {
    ++number;
    const auto* formula = std::get_if<Formula>(&region.value.from);
    if (formula != nullptr && formula->data.empty() && region.held_at == HeldAt::faces)
      by_region->try_emplace(number, formula->text, config.constants);
  }
  if (by_region->empty()) return {};
  return [by_region, grid = config.grid](const RegionFace& face) {
    const auto found = by_region->find(face.region);
    return found != by_region->end() ? value_on(face, grid, found->second) : face.at_centre;
  };
}

}  // namespace halolab
