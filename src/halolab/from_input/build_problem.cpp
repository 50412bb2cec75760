#include "halolab/from_input/build_problem.hpp"

#include <cmath>

#include "halolab/from_input/memory.hpp"
#include "halolab/from_input/walls_and_regions.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {
namespace {

const FieldInput& input_of(const Config& config, const Refusal& refusal) {
  const int n = refusal.number - 1;
  const auto wall = [&]() -> const WallInput& {
    return n >= 0 ? config.parts[n].wall : config.walls[refusal.side.value()];
  };
  switch (refusal.term) {
    case Refusal::Of::coefficient:
      break;
    case Refusal::Of::coefficient_y:
      return *config.coefficient_y;
    case Refusal::Of::face_coefficient_x:
      return *config.face_coefficient.x;
    case Refusal::Of::face_coefficient_y:
      return *config.face_coefficient.y;
    case Refusal::Of::reaction:
      return config.reaction;
    case Refusal::Of::region:
      return config.regions[n].where;
    case Refusal::Of::held:
      return config.regions[n].value;
    case Refusal::Of::part:
      return config.parts[n].where;
    case Refusal::Of::alpha:
      return wall().alpha;
    case Refusal::Of::wall_value:
      return wall().value;
  }
  return config.coefficient;
}

Blame blame_input(const FieldBuilder& builder) {
  return [&builder](const Refusal& refusal) {
    const FieldInput& input = input_of(builder.config, refusal);
    const std::optional<CellValue>& cell = refusal.cell;
    if (!cell || std::isfinite(cell->value)) return input.origin + ": " + refusal.fault;
    for (const Along along : both_directions) {
      if (refusal.term == face_coefficient_of(along))
        return input.origin + ": " +
               with_cause(refusal.fault, builder, input, cell->i, cell->j, along);
    }
    return input.origin + ": " +
           with_cause(refusal.fault, builder, input, cell->i, cell->j, refusal.side);
  };
}

class InputReader final : public EquationReader {
 public:
  explicit InputReader(const FieldBuilder& builder) : builder_(builder) {}

  Outline outline() const override { return builder_.config.outline(); }
  void read_regions(int halo, Equation& equation) override {
    held_ = build_regions(builder_, halo, equation);
  }
  Field read_coefficient(Refusal::Of term, int halo, Allowed allowed,
                         const UnusedCells& unused) const override {
    return builder_.build(input_of(builder_.config, {term, {}}), "coefficient", halo, allowed,
                          unused);
  }
  Field read_face_coefficient(Along along) const override {
    return build_on_faces(builder_, *component(builder_.config.face_coefficient, along), along);
  }
  void read_faces(const PerEdge<CellSet>& closed, Equation& equation) const override {
    build_wall_faces(builder_, closed, equation);
  }
  // The regions' values are read with their cells, so those come first.
  Forcing read_forcing(const Equation& equation) const {
    return {build_wall_values(builder_, equation), held_, builder_.config.points,
            values_on_region_faces(builder_.config)};
  }

 private:
  const FieldBuilder& builder_;
  Field held_;
};

RunShape shape_of(const Distribution& distribution) {
  return {distribution.decomposition, distribution.halo,
          Kokkos::DefaultHostExecutionSpace().concurrency()};
}

// The cells' values may turn a direct solve the other way, or into an iteration, and may make
// coarse levels larger. On a small tile that is a few megabytes, and looking would slow every
// update.
bool values_may_cost_memory(const Config& config, const Distribution& distribution) {
  const Decomposition& tiles = distribution.decomposition;
  const Box largest{{0, tiles.x.widest()}, {0, tiles.y.widest()}};
  return config.kind() != OperatorKind::uniform &&
         stored_values(largest, distribution.halo) > (1 << 16);
}

}  // namespace

void require_memory_for(const Problem& problem, const MethodSpec& method,
                        const mpi::Communicator& comm, const Config& config,
                        const Distribution& distribution, int fields_held, bool restarts) {
  RunShape shape = shape_of(distribution);
  shape.restarts = restarts;
  shape.texture = sample_texture(problem.tile, problem.equation);
  shape.texture->has_holes = problem.unused.has_cells();  // which no window need have met
  const Footprint less_held =
      Footprint::of_fields(stored_values(problem.tile, shape.halo), -fields_held);
  require_memory(comm, run_footprint(config, method, shape, comm.rank()) + less_held, config);
}

Distribution distribute_on(const Decomposition& tiles, const mpi::Communicator& comm,
                           const Config& config) {
  Distribution distribution{tiles, chosen_halo(config, tiles), config.exchange.options};
  require_memory(comm, run_footprint(config, config.method(), shape_of(distribution), comm.rank()),
                 config);
  return distribution;
}

Problem build_problem(const mpi::Communicator& comm, const Config& config,
                      const Distribution& distribution, const ArrayReader& arrays) {
  const FieldBuilder builder{comm, config, distribution.decomposition, arrays};
  const Blame blame = blame_input(builder);
  InputReader reader(builder);
  Problem problem = validated_problem(comm, distribution, config.solver, reader, blame);
  const MethodSpec method = validated_method(config.solver, problem.equation.outline());
  if (values_may_cost_memory(config, distribution))
    require_memory_for(problem, method, comm, config, distribution, coefficient_fields(config));
  problem.forcing = reader.read_forcing(problem.equation);
  mpi::agree(comm, [&] { validate_forcing(problem, problem.forcing, blame); });
  const int halo = distribution.halo;
  problem.source = builder.build(config.source, "f", halo, Allowed::finite, problem.unused);
  problem.guess = config.initial.is_zero() ? Guess::zero : Guess::given;
  if (problem.guess == Guess::zero && coefficient_fields(config) > 0) return problem;
  problem.u = builder.build(config.initial, "u", halo, problem.allowed_in_guess(), problem.unused);
  return problem;
}

void rebuild_forcing(const FieldBuilder& builder, Session& session) {
  const Equation& equation = session.problem().equation;
  InputReader reader(builder);
  Equation same_regions;
  if (equation.region.field) reader.read_regions(equation.region.field->halo(), same_regions);
  session.set_forcing(reader.read_forcing(equation), blame_input(builder));
}

}  // namespace halolab
