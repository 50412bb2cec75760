#pragma once

#include <optional>
#include <string>

#include "halolab/io/hdf5_handle.hpp"

namespace halolab::io {

// What a file says of one dimension of a dataset, through its label and its dimension scale, which
// is NetCDF's coordinate variable.
class Dimension {
 public:
  enum class Along { unknown, x, y, z };

  Dimension(const hdf5::Dataset& dataset, int index);

  // Empty if it has none.
  const std::string& name() const { return name_; }
  Along along() const { return along_; }
  // All three are false without coordinates. Only the last reads all of them.
  bool descends() const;
  bool starts_at_top() const;
  bool is_uneven() const;

 private:
  std::string name_;
  Along along_ = Along::unknown;
  bool counts_down_ = false;  // as a depth or a pressure does
  std::optional<hdf5::Dataset> coordinates_;
};

}  // namespace halolab::io
