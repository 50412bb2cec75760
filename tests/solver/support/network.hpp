#pragma once

#include <vector>

#include "solver/support/case.hpp"

// A problem as a network of conductances, from the fluxes as the manual defines them. It shares no
// arithmetic with the solvers. Cells count x fastest.
namespace halolab::testing {

// Quadruple precision, which is long double where there is no other.
#ifdef __SIZEOF_FLOAT128__
using Quad = __float128;
#else
using Quad = long double;
#endif

// What flows out of a cell along it is conductance * (u - far u) - supply.
struct Branch {
  enum class Kind { inner, periodic, wall, region, reaction };

  Kind kind;
  int cell;
  int far = -1;  // beyond a wall, a region or a reaction, u counts as zero
  Side side = Side::left;
  int number = 0;  // of the part or the region
  Quad conductance = 0;
  Quad supply = 0;

  Quad outflow(const std::vector<Quad>& u) const {
    return conductance * (u[cell] - (far < 0 ? 0 : u[far])) - supply;
  }
};

Quad volume_of(const Case& problem, int i, int j);
Quad area_of(const Case& problem, int i, int j, Side side);
// With u counted from `datum`. A cell of a region has none.
std::vector<Branch> branches_of(const Case& problem, int cell, Quad datum = 0);

}  // namespace halolab::testing
