// CMake takes this file in place of fourier.cpp where it finds no FFTW.
#include "halolab/error.hpp"
#include "halolab/solver/methods/direct/fourier.hpp"

namespace halolab::direct {

bool has_fftw() { return false; }

Fourier::Fourier(int) { throw Error(Fault::input, "this build has no FFTW"); }

}  // namespace halolab::direct
