#include "halolab/input/labels/encoding.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "halolab/error.hpp"
#include "halolab/input/spelling.hpp"

namespace halolab::labels {
namespace {

// NetCDF's default fill for floats and doubles. No real value is this one, so it counts in any
// file.
constexpr double default_real_fill = 0x1.ep122;

bool is_signed(const EncodingLabels& labels) { return labels.kind == NumberKind::signed_integer; }
bool holds_integers(const EncodingLabels& labels) {
  return is_signed(labels) || labels.kind == NumberKind::unsigned_integer;
}

// How many integers the type has.
double period_of(const EncodingLabels& labels) { return std::ldexp(1.0, 8 * labels.bytes); }

NumericAttribute attribute_of(const EncodingLabels& labels, const char* name) {
  const auto found = labels.attributes.find(name);
  return found != labels.attributes.end() ? found->second : NumericAttribute{};
}

// An attribute is often a double beside data of floats, which hold 1e20 only nearly.
double as_stored(double number, const EncodingLabels& labels) {
  if (labels.kind != NumberKind::real || labels.bytes > 4) return number;
  constexpr int digits_of_half = 11;
  const int digits = labels.bytes == 4 ? std::numeric_limits<float>::digits : digits_of_half;
  int exponent = 0;
  const double whole = std::nearbyint(std::ldexp(std::frexp(number, &exponent), digits));
  return std::ldexp(whole, exponent - digits);
}

double packing_number(const EncodingLabels& labels, const char* name, double otherwise) {
  if (!labels.attributes.contains(name)) return otherwise;
  const std::vector<double> numbers = attribute_of(labels, name).numbers;
  if (numbers.size() == 1 && std::isfinite(numbers[0])) return numbers[0];
  throw Error(Fault::input, fmt::format("its {} is not one finite number", name));
}

// Bytes have no default fill value, since they need all of their values.
std::optional<double> default_integer_fill(const EncodingLabels& labels) {
  if (!holds_integers(labels) || labels.bytes == 1) return std::nullopt;
  return is_signed(labels) ? 1 - period_of(labels) / 2 : period_of(labels) - 1;
}

}  // namespace

// The customary marks are nines, the ends of the integer types, and numbers beyond any real value.
bool is_customary_mark(double fill) {
  constexpr std::array marks{99.9,    99.99,   999.0,        999.9,        9999.0,
                             9999.9,  99999.0, 999999.0,     9999999.0,    32767.0,
                             32768.0, 65535.0, 2147483647.0, 2147483648.0, 4294967295.0};
  const auto is_fill = [fill](double mark) { return std::abs(std::abs(fill) / mark - 1) < 1e-7; };
  return fill == -99 || !(std::abs(fill) < 9e18) ||
         std::any_of(marks.begin(), marks.end(), is_fill);
}

Encoding::Encoding(const EncodingLabels& labels)
    : scale_(packing_number(labels, "scale_factor", 1)),
      offset_(packing_number(labels, "add_offset", 0)),
      unit_(packing_number(labels, "unitSI", 1)) {
  read_sign(labels);
  read_markers(labels);
  read_valid_range(labels);
}

void Encoding::read_sign(const EncodingLabels& labels) {
  if (!holds_integers(labels)) return;
  if (normalised(labels.is_unsigned) != (is_signed(labels) ? "true" : "false")) return;
  period_ = period_of(labels);
  least_ = is_signed(labels) ? 0 : -period_ / 2;
}

void Encoding::read_markers(const EncodingLabels& labels) {
  const auto add = [&](double number, const char* meaning) {
    if (!std::isnan(number)) markers_.push_back({with_sign(as_stored(number, labels)), meaning});
  };
  for (const auto& [name, meaning] : {std::pair{"_FillValue", "its _FillValue"},
                                      std::pair{"missing_value", "its missing_value"}}) {
    const NumericAttribute attribute = attribute_of(labels, name);
    for (const double number : attribute.numbers) add(number, meaning);
  }
  constexpr const char* by_default = "NetCDF's default fill value";
  if (labels.kind == NumberKind::real) add(default_real_fill, by_default);
  if (labels.is_netcdf && !labels.attributes.contains("_FillValue")) {
    if (const auto fill = default_integer_fill(labels)) add(*fill, by_default);
  }
  if (const auto fill = labels.hdf5_fill; fill && is_customary_mark(*fill)) {
    add(*fill,
        "its HDF5 fill value (if that is a real value, save the dataset without a fillvalue)");
  } else if (fill && *fill < 0) {
    doubtful_fill_ = fill;
  }
}

void Encoding::read_valid_range(const EncodingLabels& labels) {
  const auto limit = [&](const NumericAttribute& attribute, std::size_t index, bool upper) {
    double bound = attribute.numbers[index];
    // Limits are in stored units, but real ones beside packed integers are in unpacked units.
    if (packed() && holds_integers(labels) && attribute.is_real) {
      upper = upper == (scale_ > 0);
      bound = (bound - offset_) / scale_ + (upper ? 1 : -1);
    } else {
      bound = with_sign(as_stored(bound, labels));
    }
    (upper ? highest_ : lowest_) = bound;
  };
  for (const auto& [name, upper] : {std::pair{"valid_min", false}, std::pair{"valid_max", true}}) {
    const NumericAttribute bound = attribute_of(labels, name);
    if (bound.numbers.size() == 1) limit(bound, 0, upper);
  }
  if (const NumericAttribute range = attribute_of(labels, "valid_range");
      range.numbers.size() == 2) {
    limit(range, 0, false);
    limit(range, 1, true);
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
         offset_ == other.offset_ && unit_ == other.unit_;
}

bool Encoding::misses_all_of(const Encoding& other) const {
  return lowest_ >= other.lowest_ && highest_ <= other.highest_ &&
         std::all_of(other.markers_.begin(), other.markers_.end(),
                     [this](const Marker& marker) { return is_missing(marker.number); });
}

void Encoding::inherit_missing(const std::vector<Encoding>& sources) {
  if (sources.empty()) return;
  double lowest = sources.front().lowest_;
  double highest = sources.front().highest_;
  for (const Encoding& source : sources) {
    lowest = std::min(lowest, source.lowest_);
    highest = std::max(highest, source.highest_);
    for (const Marker& marker : source.markers_) {
      if (!is_missing(marker.number))
        markers_.push_back({marker.number, "a source's mark for a missing value"});
    }
  }
  lowest_ = std::max(lowest_, lowest);
  highest_ = std::min(highest_, highest);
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
  if (unit_ != 1) remarks.notes.push_back(fmt::format("multiplied by its unitSI, {:g}", unit_));
  if (doubtful_fill_ && !is_missing(*doubtful_fill_)) {
    remarks.warnings.push_back(fmt::format(
        "its HDF5 fill value, {:g}, is read as a real value; if it marks missing ones, give the "
        "dataset a _FillValue",
        *doubtful_fill_));
  }
}

}  // namespace halolab::labels
