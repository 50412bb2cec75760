#include "halolab/io/dataset.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>

#include "halolab/error.hpp"
#include "halolab/io/hdf5_data.hpp"
#include "halolab/io/hdf5_file.hpp"

namespace halolab::io {
namespace {

hdf5::Dataset find_dataset(const hdf5::File& file, const std::string& name) {
  const hid_t dataset = H5Dopen2(file.get(), name.c_str(), H5P_DEFAULT);
  if (dataset >= 0) return hdf5::Dataset(dataset);
  constexpr std::size_t most_named = 12;
  std::vector<std::string> present = hdf5::members(file.get(), "/");
  if (present.size() > most_named) {
    present.resize(most_named);
    present.emplace_back("...");
  }
  throw Error(Fault::input, fmt::format("there is no such dataset; the file holds [{}]",
                                        fmt::join(present, ", ")));
}

// NumPy's booleans are stored as an enumeration, which converts like an integer.
void require_numbers(const hdf5::Dataset& dataset) {
  const hdf5::Type type(H5Dget_type(dataset.get()));
  const H5T_class_t kind = H5Tget_class(type.get());
  if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM) {
    throw Error(Fault::input, "it does not hold integers or real numbers");
  }
}

void require_filters(const hdf5::Dataset& dataset) {
  const hdf5::Properties creation(H5Dget_create_plist(dataset.get()));
  for (int n = 0; n < H5Pget_nfilters(creation.get()); ++n) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter = H5Pget_filter2(creation.get(), n, nullptr, nullptr, nullptr,
                                               name.size(), name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    throw Error(Fault::input, fmt::format("it is compressed with \"{}\", which this HDF5 library "
                                          "lacks; save it with gzip, or uncompressed",
                                          name.data()));
  }
}

void require_shape(const hdf5::Dataset& dataset, const hdf5::Shape& wanted) {
  const hdf5::Shape shape = hdf5::shape_of(dataset);
  if (shape == wanted) return;
  const bool transposed = std::equal(shape.begin(), shape.end(), wanted.rbegin(), wanted.rend());
  throw Error(Fault::input, fmt::format("its shape is ({}), and the grid needs ({}){}",
                                        fmt::join(shape, ", "), fmt::join(wanted, ", "),
                                        transposed ? ", which is (ny, nx): transpose it" : ""));
}

void with_dataset(const DatasetPath& path, const hdf5::Shape& shape,
                  const std::function<void(const hdf5::Dataset&)>& read) {
  try {
    const hdf5::File file = hdf5::open_to_read(path.file);
    const hdf5::Dataset dataset = find_dataset(file, path.dataset);
    require_numbers(dataset);
    require_filters(dataset);
    require_shape(dataset, shape);
    read(dataset);
  } catch (const Error& error) {
    throw Error(Fault::input, fmt::format("cannot read the dataset \"{}\" of {}: {}", path.dataset,
                                          path.file.string(), error.what()));
  }
}

}  // namespace

void read_tile(const DatasetPath& path, int nx, int ny, const HostField& field) {
  const Box whole{{0, nx}, {0, ny}};
  with_dataset(path, hdf5::shape_of(whole),
               [&](const hdf5::Dataset& dataset) { hdf5::read_tile(dataset, whole, field); });
}

std::vector<double> read_line(const DatasetPath& path, int length, const Range& part) {
  std::vector<double> values(part.size());
  const hdf5::Shape shape{static_cast<hsize_t>(length)};
  with_dataset(path, shape, [&](const hdf5::Dataset& dataset) {
    if (part.empty()) return;
    const hsize_t start = part.begin;
    const hsize_t count = values.size();
    const hdf5::Space in_file = hdf5::make_space(shape);
    hdf5::check(
        H5Sselect_hyperslab(in_file.get(), H5S_SELECT_SET, &start, nullptr, &count, nullptr));
    hdf5::check(H5Dread(dataset.get(), H5T_NATIVE_DOUBLE, hdf5::make_space({count}).get(),
                        in_file.get(), H5P_DEFAULT, values.data()));
  });
  return values;
}

}  // namespace halolab::io
