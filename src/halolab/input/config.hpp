#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/exchange/options.hpp"
#include "halolab/input/labels/positions.hpp"
#include "halolab/input/workload_config.hpp"
#include "halolab/mesh/grid.hpp"
#include "halolab/mpi/communicator.hpp"
#include "halolab/session/layout.hpp"
#include "halolab/solver/model/outline.hpp"

namespace halolab {

using Constants = std::map<std::string, double>;

// An expression that is known to parse, and to use x, y or data.
struct Formula {
  std::string text;
  std::vector<std::string> data{};  // the names under [data] that it uses
  Variation may_vary{};
};

struct StoredArray {
  std::filesystem::path file;  // empty if a caller gave the array, under the name `dataset`
  std::string dataset;
  labels::Options options{};
  std::optional<double> missing{};  // stands in for missing values

  bool operator==(const StoredArray&) const = default;
  // As in `the dataset "k" of rock.nc`.
  std::string title() const;
};

// Gets at the array that grid.x_edges or grid.y_edges names: a dataset for the program, and a
// caller's own for the bindings.
using PositionReader = std::function<labels::Positions(const StoredArray&)>;

inline constexpr std::string_view advice_on_other_formats =
    "halolab reads HDF5 and NetCDF-4, and the table under \"Other formats\" in docs/data.md has "
    "commands that convert NumPy, text, MATLAB, NetCDF-3 and raster files";

// Where a field's or a wall's values come from.
struct FieldInput {
  std::variant<double, Formula, StoredArray> from = 0.0;
  std::string origin;  // "case.toml:12: equation.source", to begin a message with

  const double* number() const { return std::get_if<double>(&from); }
  bool is_zero() const { return number() != nullptr && *number() == 0.0; }
  NumberOrField outline() const {
    if (const auto* formula = std::get_if<Formula>(&from)) return {0.0, true, formula->may_vary};
    return {number() != nullptr ? *number() : 0.0, number() == nullptr};
  }
};

// Puts `origin` in front of any Error that `work` throws.
template <class Work>
auto blamed_on(const std::string& origin, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.fault(), origin + ": " + error.what());
  }
}

// What holds on a side, or on a part of one.
struct WallInput {
  BoundaryType type = BoundaryType::dirichlet;
  FieldInput value;
  FieldInput alpha;
};

struct PartInput {
  std::string name;
  Side side;
  FieldInput where;
  WallInput wall;
};

struct RegionInput {
  std::string name;
  FieldInput where;
  FieldInput value;
  HeldAt held_at = HeldAt::faces;
};

enum class Distribute { automatic, scatter, local };

constexpr auto names(Distribute) { return std::array{"auto", "scatter", "local"}; }

// "auto", "rows", "columns" or "4x2".
std::optional<TileCounts> parse_tiles(std::string_view text);

struct DecompositionConfig : TileRequest {
  struct UnequalHalo {
    Halo widths;
    std::string origin;
  };

  std::optional<int> halo;                  // along both x and y
  std::optional<UnequalHalo> unequal_halo;  // in its place, which a solve refuses
  Distribute distribute = Distribute::automatic;
  bool checks_memory = true;

  Halo halo_widths(int automatic) const {
    return unequal_halo ? unequal_halo->widths : halo.value_or(automatic);
  }
};

struct ExchangeConfig {
  ExchangeOptions options;
  std::vector<ModeSpec> modes = built_in_modes();  // and then the input's own
  std::optional<mpi::Waiting> wait;                // empty for "auto"
  std::optional<double> deadlock_after = 2.0;      // empty for "never"
};

enum class Quantity { u, source, coefficient, residual, error, flux };

constexpr auto names(Quantity) {
  return std::array{"u", "source", "coefficient", "residual", "error", "flux"};
}

struct OutputConfig {
  std::filesystem::path file;    // empty writes nothing
  std::vector<Quantity> fields;  // u first, and none twice
  bool gather = false;           // rank 0 writes, rather than every rank

  bool has(Quantity quantity) const {
    return std::find(fields.begin(), fields.end(), quantity) != fields.end();
  }
};

struct CheckpointConfig {
  std::filesystem::path file;  // empty writes none
  double every_seconds = 0.0;
};

// Where a direction of the grid came from.
struct AxisInput {
  bool is_default = true;  // the input leaves it at 0 to 1
  std::optional<StoredArray> positions{};
  bool was_reversed = false;  // those run against the grid
};

// A checked input file, with its defaults filled in.
struct Config {
  std::filesystem::path file;  // empty if a caller set the keys
  Grid grid;
  PerDirection<AxisInput> axis_inputs;
  Coordinates coordinates = Coordinates::planar;
  double radius = 1.0;
  Constants constants;
  std::map<std::string, FieldInput> data;  // each is a StoredArray
  FieldInput source;
  FieldInput coefficient;
  std::optional<FieldInput> coefficient_y;
  PerDirection<std::optional<FieldInput>> face_coefficient;
  FieldInput reaction;
  FaceMean face_mean = FaceMean::harmonic;
  RemoveMean remove_mean = RemoveMean::automatic;
  std::optional<FieldInput> exact;
  FieldInput initial;
  Boundaries boundaries;  // without the parts, and with an alpha of 0 where that varies
  PerEdge<WallInput> walls;
  std::vector<PartInput> parts;
  std::vector<RegionInput> regions;
  std::vector<PointSource> points;
  DecompositionConfig decomposition;
  ExchangeConfig exchange;
  SolverOptions solver;
  OutputConfig output;
  CheckpointConfig checkpoint;
  std::optional<WorkloadConfig> workload;  // which runs in place of a solve
  FieldInput active;                       // its cells that have work to do
  std::string resolved;                    // TOML that gives this Config again, from any folder

  Outline outline() const;
  OperatorKind kind() const { return classify(outline()); }
  // As far as it can be known before the cells are read. Those may yet let the direct solve run, or
  // stop it.
  MethodSpec method() const { return choose_method(solver, outline()); }
  // Whether more than whole sides may hold u.
  bool may_be_held_elsewhere() const;
};

// What an array must fit: the grid's cells, the faces_of() them along a direction, or the faces of
// one side.
labels::Target target_of(const Config& config);
labels::Target target_of(const Config& config, Along along);
labels::Target target_of(const Config& config, Side side);

// These say what a Config means for a job of a given size, and need no MPI.
Decomposition decompose(const Config& config, int ranks, const Nodes& nodes = {});
// A solve refuses a halo whose two widths differ. All ranks throw alike.
void require_one_halo(const Config& config);
int chosen_halo(const Config& config, const Decomposition& decomposition);

// Whether rank 0 builds whole fields and scatters them.
bool scatters(const Config& config);

}  // namespace halolab
