#include "halolab/field/rehearsal.hpp"

#ifdef HALOLAB_REHEARSE_GPU
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the compiler's name
extern "C" void __sanitizer_cov_trace_pc() { ++halolab::rehearsal::steps; }
#endif
