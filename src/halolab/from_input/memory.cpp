#include "halolab/from_input/memory.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "halolab/solver/cost.hpp"

namespace halolab {
namespace {

int fields_of(const FieldInput& input) { return input.number() == nullptr ? 1 : 0; }

int conductivity_fields(const Config& config) {
  const auto if_any = [](const std::optional<FieldInput>& k) { return k ? fields_of(*k) : 0; };
  // A cell has a k for each of its two faces along a direction.
  return fields_of(config.coefficient) + if_any(config.coefficient_y) +
         2 * (if_any(config.face_coefficient.x) + if_any(config.face_coefficient.y));
}

// How many of the datasets under [data] these inputs use.
int data_used_by(const std::vector<const FieldInput*>& inputs) {
  std::set<std::string> names;
  for (const FieldInput* input : inputs) {
    if (const auto* formula = std::get_if<Formula>(&input->from))
      names.insert(formula->data.begin(), formula->data.end());
  }
  return static_cast<int>(names.size());
}

// Each rank reads these for its own tile, and keeps them from one region or wall to the next.
int data_of_regions_and_walls(const Config& config) {
  std::vector<const FieldInput*> of_regions;
  for (const RegionInput& region : config.regions)
    of_regions.insert(of_regions.end(), {&region.where, &region.value});
  std::vector<const FieldInput*> of_walls;
  for (const WallInput& wall : config.walls.values)
    of_walls.insert(of_walls.end(), {&wall.value, &wall.alpha});
  for (const PartInput& part : config.parts)
    of_walls.insert(of_walls.end(), {&part.where, &part.wall.value, &part.wall.alpha});
  return std::max(data_used_by(of_regions), data_used_by(of_walls));
}

// Until the values are known, stretched cells count only if none could make up for their shape.
CouplingSample couplings_of(const Config& config, const Box& tile,
                            const std::optional<Texture>& texture) {
  const bool may_make_up = config.coefficient_y || config.face_coefficient.x ||
                           config.face_coefficient.y || config.may_be_held_elsewhere();
  if (!texture && may_make_up) return {};
  return sample_couplings(config.outline(), tile, texture.value_or(Texture{}));
}

// What one rank holds in each phase of a run.
class PhaseFootprints {
 public:
  PhaseFootprints(const Config& config, const MethodSpec& method, const RunShape& shape, int rank)
      : config_(config),
        method_(method),
        shape_(shape),
        rank_(rank),
        tile_(shape.decomposition.tile(rank)),
        couplings_(couplings_of(config, tile_, shape.texture)) {}

  // u is made last, so it stands beside a whole field only if it comes from one. A k on faces is
  // read into a field that has gone before f takes its place.
  Footprint reading() const {
    const bool scatters_one = scattered(config_.source) || scattered(config_.coefficient) ||
                              scattered(config_.initial) || scattered(config_.reaction) ||
                              (config_.coefficient_y && scattered(*config_.coefficient_y));
    Footprint data = bare(data_of_regions_and_walls(config_));
    for (const FieldInput& input :
         {config_.source, config_.coefficient, config_.coefficient_y.value_or(FieldInput{}),
          config_.reaction, config_.initial, config_.exact.value_or(FieldInput{})})
      data = larger(data, data_of(input));
    return haloed(1 + coefficient_fields(config_) + scattered(config_.initial)) +
           whole_if(scatters_one) + data;
  }

  Footprint solving() const {
    const Footprint checkpoints = haloed(shape_.restarts ? method_.saved_fields : 0);
    return solver_footprint(method_, solver()) +
           larger(derived() + haloed(writes(Quantity::flux)), checkpoints);
  }

  Footprint building_again() const {
    const int exact = config_.exact ? 1 : 0;
    const bool scatters_one = (writes(Quantity::source) && scattered(config_.source)) ||
                              (writes(Quantity::coefficient) && scattered(config_.coefficient)) ||
                              (config_.exact && scattered(*config_.exact));
    Footprint data = data_of(config_.exact.value_or(FieldInput{}));
    if (writes(Quantity::source)) data = larger(data, data_of(config_.source));
    if (writes(Quantity::coefficient)) data = larger(data, data_of(config_.coefficient));
    return results() + bare(exact) + whole_if(scatters_one) + data;
  }

  // Rows go out in pieces. Rank 0 first has the coordinates, in the file's image and in a copy.
  Footprint writing() const {
    if (config_.output.file.empty()) return {};
    const Box written = config_.output.gather && rank_ == 0 ? config_.grid.box() : tile_;
    const double piece = std::min(static_cast<double>(written.cells()), double{1 << 20});
    const double coordinates = 4.0 * config_.grid.x.cells + 4.0 * config_.grid.y.cells;
    return results() + bare(writes(Quantity::error)) +
           Footprint::of_scratch(std::max(piece, rank_ == 0 ? coordinates : 0));
  }

  // A GPU's fields pass through the host one at a time.
  Footprint staging() const {
    return Footprint::of_scratch(on_host ? 0 : stored_values(tile_, shape_.halo));
  }

 private:
  // The fields that only the solver can work out are made while it lives.
  Footprint derived() const {
    return bare(writes(Quantity::residual)) +
           Footprint::of_fields(stored_values(tile_, 1), writes(Quantity::flux) ? 2 : 0);
  }
  Footprint results() const {
    return haloed(1 + !config_.regions.empty()) + derived() + method_.memory(solver()).scratch +
           bare(writes(Quantity::source) + coefficients_written());
  }
  int coefficients_written() const {
    const auto& [x, y] = config_.face_coefficient;
    if (!writes(Quantity::coefficient)) return 0;
    return uses_cell_coefficient(config_) + x.has_value() + y.has_value();
  }

  Footprint haloed(int fields) const {
    return Footprint::of_fields(stored_values(tile_, shape_.halo), fields);
  }
  Footprint bare(int fields) const { return Footprint::of_fields(stored_values(tile_, 0), fields); }
  Footprint whole_if(bool wanted) const {
    const bool held = wanted && rank_ == 0 && shape_.decomposition.ranks() > 1;
    return Footprint::of_host_fields(held ? stored_values(config_.grid.box(), 0) : 0);
  }
  // An expression's data are held while its field is built.
  Footprint data_of(const FieldInput& input) const {
    const bool is_whole = scattered(input);
    const double values = stored_values(is_whole ? config_.grid.box() : tile_, 0);
    return Footprint::of_host_fields(values, is_whole && rank_ != 0 ? 0 : data_used_by({&input}));
  }
  bool scattered(const FieldInput& input) const {
    return scatters(config_) && input.number() == nullptr;
  }
  bool writes(Quantity quantity) const {
    return !config_.output.file.empty() && config_.output.has(quantity);
  }
  SolverShape solver() const {
    return {.options = config_.solver,
            .kind = config_.kind(),
            .coefficient_fields = coefficient_fields(config_),
            .conductivity_fields = conductivity_fields(config_),
            .couplings = couplings_,
            .has_guess = !config_.initial.is_zero() || shape_.restarts || config_.file.empty(),
            .has_sinks = config_.may_be_held_elsewhere(),
            .has_holes = !config_.regions.empty() || (shape_.texture && shape_.texture->has_holes),
            .grid = config_.grid,
            .coordinates = config_.coordinates,
            .decomposition = shape_.decomposition,
            .rank = rank_,
            .halo = shape_.halo,
            .mode = config_.exchange.options.mode,
            .threads = shape_.threads};
  }

  const Config& config_;
  const MethodSpec& method_;
  const RunShape& shape_;
  int rank_;
  Box tile_;
  CouplingSample couplings_;
};

}  // namespace

bool uses_cell_coefficient(const Config& config) {
  return !config.face_coefficient.x || !(config.face_coefficient.y || config.coefficient_y);
}

int coefficient_fields(const Config& config) {
  return conductivity_fields(config) + fields_of(config.reaction) +
         (config.regions.empty() ? 0 : 2);
}

Footprint run_footprint(const Config& config, const MethodSpec& method, const RunShape& shape,
                        int rank) {
  const PhaseFootprints phases(config, method, shape, rank);
  return phases.staging() + larger(larger(phases.reading(), phases.solving()),
                                   larger(phases.building_again(), phases.writing()));
}

}  // namespace halolab
