#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "halolab/io/data/remarks.hpp"
#include "halolab/io/hdf5_handle.hpp"

namespace halolab::io {

// What a dataset's stored numbers stand for, by NetCDF's attributes and HDF5's fill value.
class Encoding {
 public:
  // Throws if the packing makes no sense.
  explicit Encoding(const hdf5::Dataset& dataset);

  double value(double stored) const {
    return packed() ? with_sign(stored) * scale_ + offset_ : with_sign(stored);
  }
  bool is_missing(double stored) const {
    const double number = with_sign(stored);
    return number < lowest_ || number > highest_ || marker_of(number) != nullptr;
  }
  // "-9999, its _FillValue", for a number that is missing.
  std::string why_missing(double stored) const;

  bool changes_numbers() const { return packed() || period_ != 0; }
  bool unpacks_like(const Encoding& other) const;
  // Whether all that `other` takes for missing is missing here too.
  bool misses_all_of(const Encoding& other) const;
  void describe(Remarks& remarks) const;

 private:
  struct Marker {
    double number;
    const char* meaning;
  };

  void read_sign(const hdf5::Dataset& dataset, const hdf5::Type& type);
  void read_markers(const hdf5::Dataset& dataset, const hdf5::Type& type);
  void read_valid_range(const hdf5::Dataset& dataset, const hdf5::Type& type);

  bool packed() const { return scale_ != 1 || offset_ != 0; }
  double with_sign(double stored) const {
    if (period_ == 0) return stored;
    if (stored < least_) return stored + period_;
    return stored < least_ + period_ ? stored : stored - period_;
  }
  const Marker* marker_of(double number) const {
    const auto found = std::find_if(markers_.begin(), markers_.end(),
                                    [number](const Marker& each) { return each.number == number; });
    return found == markers_.end() ? nullptr : &*found;
  }

  // Where _Unsigned contradicts the type, integers wrap into [least_, least_ + period_).
  double least_ = 0;
  double period_ = 0;
  double scale_ = 1;
  double offset_ = 0;
  // These apply after the sign and before the scale.
  std::vector<Marker> markers_;
  std::optional<double> doubtful_fill_;  // such as -1, which may be a background or a mark
  double lowest_ = -std::numeric_limits<double>::infinity();
  double highest_ = std::numeric_limits<double>::infinity();
};

// Whether the writer chose an ordinary number, such as 0 or 1, for the cells that it left out.
bool has_background(const hdf5::Dataset& dataset);

}  // namespace halolab::io
