// CMake takes this file in place of line_transform.cpp where it finds no FFTW.
#include "halolab/error.hpp"
#include "halolab/solver/methods/direct/line_transform.hpp"

namespace halolab::direct {

bool has_fftw() { return false; }

std::unique_ptr<LineTransform> LineTransform::make(int, BoundaryType, BoundaryType) {
  throw Error(Fault::input, "this build has no FFTW");
}

}  // namespace halolab::direct
