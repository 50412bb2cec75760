#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "halolab/input/labels/remarks.hpp"

namespace halolab::labels {

enum class NumberKind { signed_integer, unsigned_integer, real, boolean };

struct NumericAttribute {
  std::vector<double> numbers;  // none if it holds something else
  bool is_real = false;         // and neither integers nor text
};

// The attributes whose numbers an Encoding reads.
inline constexpr std::array numeric_attributes{"scale_factor", "add_offset",    "unitSI",
                                               "_FillValue",   "missing_value", "valid_min",
                                               "valid_max",    "valid_range"};

// What is known of how an array's numbers are stored.
struct EncodingLabels {
  NumberKind kind = NumberKind::real;
  int bytes = sizeof(double);
  std::map<std::string, NumericAttribute> attributes{};  // those that it has
  std::string is_unsigned{};                             // the attribute _Unsigned
  bool is_netcdf = false;
  std::optional<double> hdf5_fill{};  // one that the writer chose, outside NetCDF
};

// What an array's stored numbers stand for.
class Encoding {
 public:
  // Throws if the packing makes no sense.
  explicit Encoding(const EncodingLabels& labels);

  // NaN if the number marks a missing value.
  double value(double stored) const {
    return is_missing(stored) ? std::numeric_limits<double>::quiet_NaN() : unpacked(stored);
  }
  double unpacked(double stored) const {
    return (packed() ? with_sign(stored) * scale_ + offset_ : with_sign(stored)) * unit_;
  }
  bool is_missing(double stored) const {
    const double number = with_sign(stored);
    return number < lowest_ || number > highest_ || marker_of(number) != nullptr;
  }
  // "-9999, its _FillValue", for a number that is missing.
  std::string why_missing(double stored) const;
  void describe(Remarks& remarks) const;

  bool changes_numbers() const { return packed() || period_ != 0 || unit_ != 1; }
  bool unpacks_like(const Encoding& other) const;
  // Whether all that `other` takes for missing is missing here too.
  bool misses_all_of(const Encoding& other) const;
  // Takes for missing what any of them marks so, and what is outside all of their valid ranges.
  void inherit_missing(const std::vector<Encoding>& sources);

 private:
  struct Marker {
    double number;
    const char* meaning;
  };

  void read_sign(const EncodingLabels& labels);
  void read_markers(const EncodingLabels& labels);
  void read_valid_range(const EncodingLabels& labels);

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
  double unit_ = 1;  // openPMD's unitSI
  // These apply after the sign and before the scale.
  std::vector<Marker> markers_;
  std::optional<double> doubtful_fill_;  // such as -1, which may be a background or a mark
  double lowest_ = -std::numeric_limits<double>::infinity();
  double highest_ = std::numeric_limits<double>::infinity();
};

// HDF5's fill value serves both as a background and as a mark for what is missing.
bool is_customary_mark(double fill);

}  // namespace halolab::labels
