#pragma once

#include <string>
#include <vector>

#include "halolab/io/hdf5_handle.hpp"

// Attributes that other programs wrote, which may be absent, or of any type and shape.
namespace halolab::hdf5 {

bool has_attribute(hid_t place, const char* name);
// H5T_NO_CLASS if it is absent.
H5T_class_t attribute_class(hid_t place, const char* name);

// None, or empty, unless the attribute holds text.
std::vector<std::string> attribute_texts(hid_t place, const char* name);
std::string attribute_text(hid_t place, const char* name);

// None unless it holds numbers, or text that spells some, as "0, 100" does.
std::vector<double> attribute_numbers(hid_t place, const char* name);

}  // namespace halolab::hdf5
