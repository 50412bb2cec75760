#pragma once

#include <map>
#include <memory>
#include <string>
#include <variant>

#include "halolab/exchange/any_array.hpp"
#include "halolab/from_input/array_reader.hpp"
#include "halolab/halolab.h"

// A caller's arrays, in the host's memory. What is thrown here does not name the array.
namespace halolab::bindings {

AnyArray unchecked(const halolab_array& array);
AnyArray checked(const halolab_array* array);
// The copy owns its cells, and has no gaps between its rows.
AnyArray copy_of(const AnyArray& array);

void require_shape(std::size_t rows, std::size_t columns, const Box& box);
// Throws unless the array has a double for each cell of the box.
void require_doubles(const AnyArray& array, const Box& box);
void write_box(const HostField& field, const Box& box, const AnyArray& to);

// A region's `where`, as the runs of cells in which it is not zero. Regions do not overlap, so any
// number of masks has no more runs than the tile has cells, and most have far fewer.
class Mask {
 public:
  // The array holds doubles, or single bytes.
  explicit Mask(const AnyArray& array);

  void write_to(const HostField& field) const;

 private:
  struct Run {
    int row;
    Range columns;
    float value;  // 1, or what is not finite and will be refused
  };

  template <class Cell>
  void add_runs(const Cell* cells, int row);

  std::size_t rows_;
  std::size_t columns_;
  std::vector<Run> runs_;
};

class GivenArrays final : public ArrayReader {
 public:
  using Given = std::variant<AnyArray, std::shared_ptr<const Mask>>;
  std::map<std::string, Given> by_name;

  void read_tile(const StoredArray& array, const Grid& grid, const HostField& field) const override;
  std::vector<double> read_line(const StoredArray& array, const labels::Target& side,
                                const Range& part) const override;

 private:
  const Given& find(const StoredArray& array) const;
};

}  // namespace halolab::bindings
