#pragma once

#include <pybind11/pybind11.h>

namespace halolab::bindings {

// Offers Python the program's own rules for labelled arrays.
void define_labels(pybind11::module_& module);

}  // namespace halolab::bindings
