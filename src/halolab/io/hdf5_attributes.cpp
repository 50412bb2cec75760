#include "halolab/io/hdf5_attributes.hpp"

#include <algorithm>
#include <cstddef>
#include <sstream>

namespace halolab::hdf5 {
namespace {

std::size_t element_count(const Attribute& attribute) {
  return check(H5Sget_simple_extent_npoints(Space(H5Aget_space(attribute.get())).get()));
}

std::vector<double> numbers_spelt_by(std::string text) {
  std::replace(text.begin(), text.end(), ',', ' ');
  std::istringstream stream(text);
  std::vector<double> numbers;
  for (double number = 0; stream >> number;) numbers.push_back(number);
  return stream.eof() ? numbers : std::vector<double>{};
}

}  // namespace

bool has_attribute(hid_t place, const char* name) { return check(H5Aexists(place, name)) > 0; }

H5T_class_t attribute_class(hid_t place, const char* name) {
  if (!has_attribute(place, name)) return H5T_NO_CLASS;
  const Attribute attribute(H5Aopen(place, name, H5P_DEFAULT));
  return H5Tget_class(Type(H5Aget_type(attribute.get())).get());
}

std::vector<std::string> attribute_texts(hid_t place, const char* name) {
  if (attribute_class(place, name) != H5T_STRING) return {};
  const Attribute attribute(H5Aopen(place, name, H5P_DEFAULT));
  const Type type(H5Aget_type(attribute.get()));
  const std::size_t count = element_count(attribute);
  std::vector<std::string> texts;
  if (count == 0) return texts;
  if (check(H5Tis_variable_str(type.get())) > 0) {
    std::vector<char*> pointers(count);
    check(H5Aread(attribute.get(), type.get(), static_cast<void*>(pointers.data())));
    for (char* text : pointers) {
      texts.emplace_back(text != nullptr ? text : "");
      H5free_memory(text);
    }
    return texts;
  }
  const std::size_t width = H5Tget_size(type.get());
  std::string padded(count * width, '\0');
  check(H5Aread(attribute.get(), type.get(), padded.data()));
  for (std::size_t n = 0; n < count; ++n) {
    const std::string text = padded.substr(n * width, width);
    texts.push_back(text.substr(0, text.find('\0')));
  }
  return texts;
}

std::string attribute_text(hid_t place, const char* name) {
  const std::vector<std::string> texts = attribute_texts(place, name);
  return texts.empty() ? "" : texts.front();
}

std::vector<double> attribute_numbers(hid_t place, const char* name) {
  const H5T_class_t kind = attribute_class(place, name);
  if (kind != H5T_INTEGER && kind != H5T_FLOAT)
    return numbers_spelt_by(attribute_text(place, name));
  const Attribute attribute(H5Aopen(place, name, H5P_DEFAULT));
  std::vector<double> numbers(element_count(attribute));
  if (!numbers.empty()) check(H5Aread(attribute.get(), H5T_NATIVE_DOUBLE, numbers.data()));
  return numbers;
}

}  // namespace halolab::hdf5
