#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/field/field.hpp"
#include "halolab/io/hdf5_handle.hpp"

// Groups, datasets and attributes. A `place` is an open file, group or dataset.
namespace halolab::hdf5 {

using Shape = std::vector<hsize_t>;

template <class T>
hid_t type_of() {
  if constexpr (std::is_same_v<T, double>) {
    return H5T_NATIVE_DOUBLE;
  } else if constexpr (std::is_same_v<T, char>) {
    return H5T_NATIVE_CHAR;
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return H5T_NATIVE_INT64;
  } else {
    static_assert(std::is_same_v<T, std::uint64_t>);
    return H5T_NATIVE_UINT64;
  }
}

Shape shape_of(const Box& box);
Shape shape_of(const Dataset& dataset);
// Empty unless it is stored in chunks.
Shape chunk_of(const Dataset& dataset);
Space make_space(const Shape& shape);
void select_block(const Space& space, const Shape& start, const Shape& count);
// The cells of `part` in an array that holds those of `whole`. The part may be empty.
Space select(const Box& whole, const Box& part);

Group create_group(hid_t place, const std::string& name);
// What a group holds, in alphabetical order.
std::vector<std::string> members(hid_t place, const std::string& group);

// It takes no room in the file until it is written to.
Dataset create_dataset(hid_t place, const std::string& name, hid_t type, const Shape& shape);
Dataset open_dataset(hid_t place, const std::string& name);
// Fills the field's tile from a dataset that holds the cells of `whole`.
void read_tile(const Dataset& dataset, const Box& whole, const HostField& field);
// Resizes `values` to hold the block, with its last dimension fastest.
void read_block(const Dataset& dataset, const Shape& start, const Shape& count,
                std::vector<double>& values);

// For HDF5's functions that copy a name into `(char* text, size_t size)` and return its length.
template <class Copy>
std::string text_from(const Copy& copy) {
  std::string text(check(copy(nullptr, 0)), '\0');
  check(copy(text.data(), text.size() + 1));
  return text;
}

template <class Values>
Dataset write_array(hid_t place, const std::string& name, const Values& values, Shape shape = {}) {
  if (shape.empty()) shape = {values.size()};
  const hid_t type = type_of<typename Values::value_type>();
  Dataset dataset = create_dataset(place, name, type, shape);
  if (!values.empty()) {
    check(H5Dwrite(dataset.get(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  }
  return dataset;
}

template <class Values>
Values read_array(hid_t place, const std::string& name) {
  const Dataset dataset = open_dataset(place, name);
  const Space space(H5Dget_space(dataset.get()));
  Values values(check(H5Sget_simple_extent_npoints(space.get())), {});
  if (!values.empty()) {
    check(H5Dread(dataset.get(), type_of<typename Values::value_type>(), H5S_ALL, H5S_ALL,
                  H5P_DEFAULT, values.data()));
  }
  return values;
}

void write_attribute(hid_t place, const std::string& name, hid_t type, const void* value);
// UTF-8 of variable length, which h5py reads as `str`.
void write_text(hid_t place, const std::string& name, const std::string& text);
// The same, as a dataset.
void write_texts(hid_t place, const std::string& name, const std::vector<std::string>& texts);

template <class T>
void write_number(hid_t place, const std::string& name, T value) {
  write_attribute(place, name, type_of<T>(), &value);
}

template <class T>
T read_number(hid_t place, const std::string& name) {
  const Attribute attribute(H5Aopen(place, name.c_str(), H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Space(H5Aget_space(attribute.get())).get()) != 1)
    throw Error(Fault::input, "the attribute " + name + " is not one number");
  T value{};
  check(H5Aread(attribute.get(), type_of<T>(), &value));
  return value;
}

}  // namespace halolab::hdf5
