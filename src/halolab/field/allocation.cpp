#include "halolab/field/allocation.hpp"

#include <fmt/core.h>

#include "halolab/error.hpp"

namespace halolab {

void throw_out_of_memory(const std::string& label, std::size_t bytes, const char* space) {
  throw Error(Fault::system,
              fmt::format("out of memory: no room for {:.1f} MiB more ({}, in {} memory); spread "
                          "the grid more widely, or use fewer cells",
                          static_cast<double>(bytes) / (1 << 20), label, space));
}

}  // namespace halolab
