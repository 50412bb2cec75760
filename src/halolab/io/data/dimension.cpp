#include "halolab/io/data/dimension.hpp"

#include <hdf5_hl.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>
#include <set>
#include <sstream>
#include <utility>
#include <vector>

#include "halolab/input/spelling.hpp"
#include "halolab/io/data/encoding.hpp"
#include "halolab/io/hdf5_attributes.hpp"
#include "halolab/io/hdf5_data.hpp"

namespace halolab::io {
namespace {

using Along = Dimension::Along;

// By any word of a name, such as "x_edges", "projection_x_coordinate" or "degrees_east".
Along direction_in(const std::string& name) {
  using Words = std::set<std::string>;
  static const Words xs{"x",         "nx",   "xc",      "xt",   "xh",    "xq",   "xu",
                        "xi",        "xdim", "lon",     "lons", "nlon",  "rlon", "long",
                        "longitude", "east", "easting", "col",  "column"};
  static const Words ys{"y",    "ny",       "yc",    "yt",       "yh",   "yq",
                        "yu",   "yv",       "ydim",  "lat",      "lats", "nlat",
                        "rlat", "latitude", "north", "northing", "row"};
  static const Words zs{"z", "nz", "zt", "depth", "height", "altitude", "lev", "level", "plev"};
  std::string letters = normalised(name);
  std::replace_if(
      letters.begin(), letters.end(), [](unsigned char c) { return std::isalpha(c) == 0; }, ' ');
  std::istringstream words(letters);
  for (std::string word; words >> word;) {
    if (xs.contains(word)) return Along::x;
    if (ys.contains(word)) return Along::y;
    if (zs.contains(word)) return Along::z;
  }
  return Along::unknown;
}

// A dataset that was copied from another file may refer to scales that stayed behind: it has none.
std::optional<hdf5::Dataset> scale_of(const hdf5::Dataset& dataset, int index) {
  const auto is_scale = [](hid_t object) {
    return hdf5::attribute_text(object, "CLASS") == "DIMENSION_SCALE";
  };
  const auto keep = [](hid_t, unsigned, hid_t scale, void* kept) -> herr_t {
    *static_cast<hid_t*>(kept) = scale;
    return H5Iinc_ref(scale);
  };
  hid_t found = H5I_INVALID_HID;
  if (is_scale(dataset.get())) {
    keep(dataset.get(), index, dataset.get(), &found);
  } else if (hdf5::attribute_class(dataset.get(), "DIMENSION_LIST") == H5T_VLEN) {
    H5DSiterate_scales(dataset.get(), index, nullptr, keep, &found);
  }
  if (found < 0) return std::nullopt;
  hdf5::Dataset scale(found);
  if (!is_scale(found) || hdf5::shape_of(scale).size() != 1) return std::nullopt;
  return scale;
}

std::string name_of_scale(const hdf5::Dataset& scale) {
  std::string name = hdf5::attribute_text(scale.get(), "NAME");
  if (!name.empty() && !name.starts_with("This is a netCDF dimension")) return name;
  const std::string path = hdf5::text_from(
      [&](char* text, std::size_t size) { return H5Iget_name(scale.get(), text, size); });
  return path.substr(path.rfind('/') + 1);
}

// NetCDF gives a dimension without coordinates a scale all the same, and never writes to it.
bool holds_coordinates(const hdf5::Dataset& scale) {
  const H5T_class_t kind = H5Tget_class(hdf5::Type(H5Dget_type(scale.get())).get());
  return (kind == H5T_INTEGER || kind == H5T_FLOAT) && hdf5::shape_of(scale)[0] > 1 &&
         H5Dget_storage_size(scale.get()) > 0;
}

// By the CF conventions, a pressure does so without saying it.
bool counts_downward(const hdf5::Dataset& scale) {
  static const std::set<std::string> pressures{"pa",   "hpa",  "kpa",      "bar",
                                               "dbar", "mbar", "millibar", "millibars"};
  const std::string positive = normalised(hdf5::attribute_text(scale.get(), "positive"));
  if (!positive.empty()) return positive == "down";
  return pressures.contains(normalised(hdf5::attribute_text(scale.get(), "units")));
}

std::vector<double> positions_in(const hdf5::Dataset& scale, hsize_t first, hsize_t count) {
  std::vector<double> positions;
  hdf5::read_block(scale, {first}, {count}, positions);
  const Encoding encoding(scale);
  for (double& position : positions) position = encoding.value(position);
  return positions;
}

}  // namespace

Dimension::Dimension(const hdf5::Dataset& dataset, int index) {
  const std::vector<std::string> labels = hdf5::attribute_texts(dataset.get(), "DIMENSION_LABELS");
  if (std::cmp_less(index, labels.size())) name_ = labels[index];
  along_ = direction_in(name_);
  std::optional<hdf5::Dataset> scale = scale_of(dataset, index);
  if (!scale) return;

  const std::string scale_name = name_of_scale(*scale);
  if (name_.empty()) name_ = scale_name;
  const auto attribute = [&](const char* key) { return hdf5::attribute_text(scale->get(), key); };
  for (const std::string& clue :
       {scale_name, attribute("axis"), attribute("standard_name"), attribute("units")}) {
    if (along_ == Along::unknown) along_ = direction_in(clue);
  }
  counts_down_ = counts_downward(*scale);
  if (along_ == Along::unknown && counts_down_) along_ = Along::z;
  if (holds_coordinates(*scale)) coordinates_ = std::move(scale);
}

// Longitudes that wrap around end below their start too, but their first step is upward.
bool Dimension::descends() const {
  if (!coordinates_) return false;
  const std::vector<double> start = positions_in(*coordinates_, 0, 2);
  const double last = positions_in(*coordinates_, hdf5::shape_of(*coordinates_)[0] - 1, 1)[0];
  return start[1] <= start[0] && last < start[0];
}

bool Dimension::starts_at_top() const { return coordinates_ && descends() != counts_down_; }

bool Dimension::is_uneven() const {
  if (!coordinates_) return false;
  const std::vector<double> at = positions_in(*coordinates_, 0, hdf5::shape_of(*coordinates_)[0]);
  const double step = (at.back() - at.front()) / static_cast<double>(at.size() - 1);
  const hdf5::Type type(H5Dget_type(coordinates_->get()));
  const double epsilon = H5Tget_size(type.get()) < sizeof(double)
                             ? std::numeric_limits<float>::epsilon()
                             : std::numeric_limits<double>::epsilon();
  const double rounding = 2 * epsilon * std::max(std::abs(at.front()), std::abs(at.back()));
  const double allowed = 0.01 * std::abs(step) + rounding;
  for (std::size_t n = 0; n < at.size(); ++n) {
    if (!(std::abs(at[n] - (at.front() + static_cast<double>(n) * step)) <= allowed)) return true;
  }
  return false;
}

}  // namespace halolab::io
