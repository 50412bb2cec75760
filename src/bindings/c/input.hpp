#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "arrays.hpp"
#include "halolab/input/config.hpp"
#include "halolab/mpi/callers_tiles.hpp"

namespace halolab::bindings {

// An input file in memory. Its keys become TOML, so that the program's own reader checks them.
class Input {
 public:
  explicit Input(std::shared_ptr<const mpi::Communicator> comm) : comm_(std::move(comm)) {}

  void set_number(const std::string& key, double number);
  void set_text(const std::string& key, std::string_view text);
  void set_list(const std::string& key, std::span<const double> numbers);
  void set_texts(const std::string& key, const std::vector<std::string>& texts);
  void set_array(const std::string& key, const AnyArray& array);
  // For grid.x_edges and grid.y_edges.
  void set_positions(const std::string& key, labels::Positions positions,
                     labels::Coordinate description = {});
  // A side or a part whose type changes starts from that type's defaults, and a key that takes the
  // place of another removes it.
  Input changed_by(const Input& changes) const;

  bool has(const std::string& key) const { return values_.contains(key); }
  // Whether it has only keys that leave the operator alone.
  bool has_only_forcing() const;
  // Whether, on this rank, the two agree in grid.cells and in all keys of the decomposition.
  bool asks_for_same_tiles(const Input& other) const;

  const mpi::Communicator& comm() const { return *comm_; }
  std::shared_ptr<const mpi::Communicator> shared_comm() const { return comm_; }
  const ArrayReader& arrays() const { return arrays_; }
  // Collective.
  Config config() const;
  // Collective.
  Decomposition tiles(const Config& config) const;

 private:
  struct GivenPositions {
    labels::Positions positions;
    labels::Coordinate description;  // without its values
  };

  void set(const std::string& key, std::string toml);
  void erase(const std::string& key);
  void erase_what_is_replaced(const Input& changes);
  labels::Positions positions_of(const StoredArray& array) const;
  void require_degrees() const;

  std::shared_ptr<const mpi::Communicator> comm_;
  std::map<std::string, std::string> values_;
  GivenArrays arrays_;
  std::map<std::string, std::shared_ptr<const GivenPositions>> positions_;
  std::optional<std::vector<double>> tile_offset_;  // the one key that differs between ranks
};

}  // namespace halolab::bindings
