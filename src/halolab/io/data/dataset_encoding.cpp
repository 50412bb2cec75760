#include "halolab/io/data/dataset_encoding.hpp"

#include <cmath>
#include <optional>
#include <vector>

#include "halolab/io/hdf5_attributes.hpp"

namespace halolab::io {
namespace {

labels::NumberKind kind_of(const hdf5::Type& type) {
  using labels::NumberKind;
  const H5T_class_t kind = H5Tget_class(type.get());
  if (kind != H5T_INTEGER) return kind == H5T_FLOAT ? NumberKind::real : NumberKind::boolean;
  return H5Tget_sign(type.get()) == H5T_SGN_2 ? NumberKind::signed_integer
                                              : NumberKind::unsigned_integer;
}

bool is_netcdf(const hdf5::Dataset& dataset) {
  const hdf5::Group root(H5Gopen2(dataset.get(), "/", H5P_DEFAULT));
  return hdf5::has_attribute(root.get(), "_NCProperties") ||
         hdf5::has_attribute(dataset.get(), "_Netcdf4Dimid") ||
         hdf5::has_attribute(dataset.get(), "_Netcdf4Coordinates");
}

// The fill value that the writer gave to HDF5.
std::optional<double> given_fill(const hdf5::Dataset& dataset) {
  const hdf5::Properties creation(H5Dget_create_plist(dataset.get()));
  H5D_fill_value_t kind{};
  hdf5::check(H5Pfill_value_defined(creation.get(), &kind));
  if (kind != H5D_FILL_VALUE_USER_DEFINED) return std::nullopt;
  double fill = 0;
  hdf5::check(H5Pget_fill_value(creation.get(), H5T_NATIVE_DOUBLE, &fill));
  return fill;
}

// What is read where nothing was written, if the writer chose that.
std::optional<double> number_in_gaps(const hdf5::Dataset& dataset) {
  H5D_fill_time_t when{};
  hdf5::check(H5Pget_fill_time(hdf5::Properties(H5Dget_create_plist(dataset.get())).get(), &when));
  return when != H5D_FILL_TIME_NEVER ? given_fill(dataset) : std::nullopt;
}

}  // namespace

labels::Encoding own_encoding(const hdf5::Dataset& dataset) {
  const hdf5::Type type(H5Dget_type(dataset.get()));
  labels::EncodingLabels found{.kind = kind_of(type),
                               .bytes = static_cast<int>(H5Tget_size(type.get())),
                               .is_unsigned = hdf5::attribute_text(dataset.get(), "_Unsigned"),
                               .is_netcdf = is_netcdf(dataset)};
  // NetCDF always gives HDF5 a fill value, and has rules of its own.
  if (!found.is_netcdf) found.hdf5_fill = given_fill(dataset);
  for (const char* name : labels::numeric_attributes) {
    if (!hdf5::has_attribute(dataset.get(), name)) continue;
    found.attributes[name] = {hdf5::attribute_numbers(dataset.get(), name),
                              hdf5::attribute_class(dataset.get(), name) == H5T_FLOAT};
  }
  return labels::Encoding(found);
}

labels::Encoding encoding_of(const FoundDataset& found) {
  labels::Encoding encoding = own_encoding(found.dataset);
  std::vector<labels::Encoding> sources;
  for_each_source(found, [&](const FoundDataset& source, const std::optional<hdf5::Space>&) {
    sources.push_back(own_encoding(source.dataset));
  });
  encoding.inherit_missing(sources);
  return encoding;
}

bool has_background(const hdf5::Dataset& dataset) {
  const auto number = number_in_gaps(dataset);
  return number && !is_netcdf(dataset) && !labels::is_customary_mark(*number);
}

bool gaps_are_missing(const hdf5::Dataset& dataset, const labels::Encoding& encoding) {
  const auto number = number_in_gaps(dataset);
  return number && !std::isfinite(encoding.value(*number));
}

}  // namespace halolab::io
