#include "halolab/io/data/encoding.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "halolab/error.hpp"
#include "halolab/input/spelling.hpp"
#include "halolab/io/hdf5_attributes.hpp"

namespace halolab::io {
namespace {

// NetCDF's default fill for floats and doubles. No real value is this one, so it counts in any
// file.
constexpr double default_real_fill = 0x1.ep122;

bool holds_reals(const hdf5::Type& type) { return H5Tget_class(type.get()) == H5T_FLOAT; }
bool holds_integers(const hdf5::Type& type) { return H5Tget_class(type.get()) == H5T_INTEGER; }
bool is_signed(const hdf5::Type& type) { return H5Tget_sign(type.get()) == H5T_SGN_2; }

// How many integers the type has.
double period_of(const hdf5::Type& type) {
  return std::ldexp(1.0, 8 * static_cast<int>(H5Tget_size(type.get())));
}

// An attribute is often a double beside data of floats, which hold 1e20 only nearly.
double as_stored(double number, const hdf5::Type& type) {
  if (!holds_reals(type) || H5Tget_size(type.get()) >= sizeof(double)) return number;
  hdf5::check(H5Tconvert(H5T_NATIVE_DOUBLE, type.get(), 1, &number, nullptr, H5P_DEFAULT));
  hdf5::check(H5Tconvert(type.get(), H5T_NATIVE_DOUBLE, 1, &number, nullptr, H5P_DEFAULT));
  return number;
}

double packing_number(const hdf5::Dataset& dataset, const char* name, double otherwise) {
  if (!hdf5::has_attribute(dataset.get(), name)) return otherwise;
  const std::vector<double> numbers = hdf5::attribute_numbers(dataset.get(), name);
  if (numbers.size() == 1 && std::isfinite(numbers[0])) return numbers[0];
  throw Error(Fault::input, fmt::format("its {} is not one finite number", name));
}

bool is_netcdf(const hdf5::Dataset& dataset) {
  const hdf5::Group root(H5Gopen2(dataset.get(), "/", H5P_DEFAULT));
  return hdf5::has_attribute(root.get(), "_NCProperties") ||
         hdf5::has_attribute(dataset.get(), "_Netcdf4Dimid") ||
         hdf5::has_attribute(dataset.get(), "_Netcdf4Coordinates");
}

// Bytes have none, since they need all of their values.
std::optional<double> default_integer_fill(const hdf5::Type& type) {
  if (!holds_integers(type) || H5Tget_size(type.get()) == 1) return std::nullopt;
  return is_signed(type) ? 1 - period_of(type) / 2 : period_of(type) - 1;
}

// The fill value that the writer gave to HDF5. NetCDF always gives one, and has rules of its own.
std::optional<double> chosen_fill(const hdf5::Dataset& dataset) {
  const hdf5::Properties creation(H5Dget_create_plist(dataset.get()));
  H5D_fill_value_t kind{};
  hdf5::check(H5Pfill_value_defined(creation.get(), &kind));
  if (kind != H5D_FILL_VALUE_USER_DEFINED || is_netcdf(dataset)) return std::nullopt;
  double fill = 0;
  hdf5::check(H5Pget_fill_value(creation.get(), H5T_NATIVE_DOUBLE, &fill));
  return fill;
}

// HDF5's fill value serves both as a background and as a mark for what is missing. These are the
// customary marks: nines, the ends of the integer types, and numbers that nothing real reaches.
bool is_mark(double fill) {
  constexpr std::array marks{99.9,    99.99,   999.0,        999.9,        9999.0,
                             9999.9,  99999.0, 999999.0,     9999999.0,    32767.0,
                             32768.0, 65535.0, 2147483647.0, 2147483648.0, 4294967295.0};
  const auto is_fill = [fill](double mark) { return std::abs(std::abs(fill) / mark - 1) < 1e-7; };
  return fill == -99 || !(std::abs(fill) < 9e18) ||
         std::any_of(marks.begin(), marks.end(), is_fill);
}

}  // namespace

Encoding::Encoding(const hdf5::Dataset& dataset)
    : scale_(packing_number(dataset, "scale_factor", 1)),
      offset_(packing_number(dataset, "add_offset", 0)) {
  const hdf5::Type type(H5Dget_type(dataset.get()));
  read_sign(dataset, type);
  read_markers(dataset, type);
  read_valid_range(dataset, type);
}

void Encoding::read_sign(const hdf5::Dataset& dataset, const hdf5::Type& type) {
  if (!holds_integers(type)) return;
  const std::string is_unsigned = normalised(hdf5::attribute_text(dataset.get(), "_Unsigned"));
  if (is_unsigned != (is_signed(type) ? "true" : "false")) return;
  period_ = period_of(type);
  least_ = is_signed(type) ? 0 : -period_ / 2;
}

void Encoding::read_markers(const hdf5::Dataset& dataset, const hdf5::Type& type) {
  const auto add = [&](double number, const char* meaning) {
    if (!std::isnan(number)) markers_.push_back({with_sign(as_stored(number, type)), meaning});
  };
  for (const double number : hdf5::attribute_numbers(dataset.get(), "_FillValue")) {
    add(number, "its _FillValue");
  }
  for (const double number : hdf5::attribute_numbers(dataset.get(), "missing_value")) {
    add(number, "its missing_value");
  }
  constexpr const char* by_default = "NetCDF's default fill value";
  if (holds_reals(type)) add(default_real_fill, by_default);
  if (is_netcdf(dataset) && !hdf5::has_attribute(dataset.get(), "_FillValue")) {
    if (const auto fill = default_integer_fill(type)) add(*fill, by_default);
  }
  if (const auto fill = chosen_fill(dataset); fill && is_mark(*fill)) {
    add(*fill,
        "its HDF5 fill value (if that is a real value, save the dataset without a fillvalue)");
  } else if (fill && *fill < 0) {
    doubtful_fill_ = fill;
  }
}

void Encoding::read_valid_range(const hdf5::Dataset& dataset, const hdf5::Type& type) {
  const auto limit = [&](const char* name, double bound, bool upper) {
    // Limits are in stored units, but real ones beside packed integers are in unpacked units.
    if (packed() && holds_integers(type) &&
        hdf5::attribute_class(dataset.get(), name) == H5T_FLOAT) {
      upper = upper == (scale_ > 0);
      bound = (bound - offset_) / scale_ + (upper ? 1 : -1);
    } else {
      bound = with_sign(as_stored(bound, type));
    }
    (upper ? highest_ : lowest_) = bound;
  };
  for (const auto& [name, upper] : {std::pair{"valid_min", false}, std::pair{"valid_max", true}}) {
    const std::vector<double> bound = hdf5::attribute_numbers(dataset.get(), name);
    if (bound.size() == 1) limit(name, bound[0], upper);
  }
  if (const auto range = hdf5::attribute_numbers(dataset.get(), "valid_range"); range.size() == 2) {
    limit("valid_range", range[0], false);
    limit("valid_range", range[1], true);
  }
}

std::string Encoding::why_missing(double stored) const {
  const double number = with_sign(stored);
  if (const Marker* marker = marker_of(number)) {
    return fmt::format("{:.10g}, {}", number, marker->meaning);
  }
  return fmt::format("{:.10g}, outside its valid range of {:.10g} to {:.10g}", number, lowest_,
                     highest_);
}

bool Encoding::unpacks_like(const Encoding& other) const {
  return least_ == other.least_ && period_ == other.period_ && scale_ == other.scale_ &&
         offset_ == other.offset_;
}

bool Encoding::misses_all_of(const Encoding& other) const {
  return lowest_ >= other.lowest_ && highest_ <= other.highest_ &&
         std::all_of(other.markers_.begin(), other.markers_.end(),
                     [this](const Marker& marker) { return is_missing(marker.number); });
}

void Encoding::describe(Remarks& remarks) const {
  if (period_ != 0) {
    remarks.notes.push_back(
        fmt::format("taken as {}signed, by _Unsigned", least_ == 0 ? "un" : ""));
  }
  if (packed()) {
    remarks.notes.push_back(
        fmt::format("unpacked with scale_factor {:g} and add_offset {:g}", scale_, offset_));
  }
  if (doubtful_fill_ && !is_missing(*doubtful_fill_)) {
    remarks.warnings.push_back(fmt::format(
        "its HDF5 fill value, {:g}, is read as a real value; if it marks missing ones, give the "
        "dataset a _FillValue",
        *doubtful_fill_));
  }
}

bool has_background(const hdf5::Dataset& dataset) {
  H5D_fill_time_t when{};
  hdf5::check(H5Pget_fill_time(hdf5::Properties(H5Dget_create_plist(dataset.get())).get(), &when));
  const auto fill = chosen_fill(dataset);
  return when != H5D_FILL_TIME_NEVER && fill && !is_mark(*fill);
}

}  // namespace halolab::io
