#include "halolab/solver/methods/aggregation/graph_level.hpp"

namespace halolab::aggregation {
namespace {

void zero_all(const DeviceArray<double>& vector) {
  double* const values = vector.data();
  const Box all{{0, Numbering::row_length},
                {0, static_cast<int>(vector.size() / Numbering::row_length)}};
  for_each_cell(
      "halolab::aggregation::zero", all,
      KOKKOS_LAMBDA(int i, int row) { values[row * Numbering::row_length + i] = 0.0; });
}

DeviceArray<double> zeros_for(std::size_t unknowns) {
  const std::size_t rows = (unknowns - 1) / Numbering::row_length + 1;
  auto vector = make_unset_array<double, Memory>("vector", rows * Numbering::row_length);
  zero_all(vector);
  return vector;
}

// A first half-sweep from zero, which needs no neighbours.
void start_unknowns(Graph graph, const Box& box, double* u, const double* b) {
  const double* weight = graph.weight;
  for_each_run(
      "halolab::aggregation::start", graph, box, Colour::red, KOKKOS_LAMBDA(const Run& run) {
        run.for_each_unknown([=](int n) { u[n] = weight[n] * b[n]; });
      });
  for_each_run(
      "halolab::aggregation::start", graph, box, Colour::black,
      KOKKOS_LAMBDA(const Run& run) { run.for_each_unknown([=](int n) { u[n] = 0.0; }); });
}

// All unknowns of a cell relax from the same values. Without lists, that takes only one loop.
void relax_unknowns(Graph graph, const Box& box, Colour colour, double* u, const double* b,
                    double* r) {
  for_each_run(
      "halolab::aggregation::relax", graph, box, colour, KOKKOS_LAMBDA(Run run) {
        if (run.links.empty() && run.further_unknowns.empty()) {
          return Run::for_each_in(run.first_unknowns, [=](int n) {
            u[n] =
                multiply_add(graph.weight[n], graph.first_unknown_residual(run, n, u, b[n]), u[n]);
          });
        }
        graph.store_residual(
            run, u, [=](int n) { return b[n]; }, r);
        run.for_each_unknown([=](int n) { u[n] = multiply_add(graph.weight[n], r[n], u[n]); });
      });
}

KOKKOS_FORCEINLINE_FUNCTION void add_to_parents(Run run, const double* values, const int* parents,
                                                double* sums) {
  run.for_each_unknown_in_order([=](int n) {
    if (parents[n] != nowhere) sums[parents[n]] += values[n];
  });
}

void restrict_residual(Graph graph, const Box& box, const double* u, const double* b, double* r,
                       const GraphLevel& below) {
  const int* parents = below.parents_of_children();
  double* coarse_b = below.b();
  for_each_run_by_block(
      "halolab::aggregation::restrict", graph, blocks_beginning_in(box),
      KOKKOS_LAMBDA(const Run& run) {
        graph.store_residual(
            run, u, [=](int n) { return b[n]; }, r);
        add_to_parents(run, r, parents, coarse_b);
      });
}

void add_from_parents(const Graph& graph, const Box& box, const GraphLevel& below, double* u) {
  const int* parents = below.parents_of_children();
  const double* correction = below.u();
  for_each_run(
      "halolab::aggregation::prolong", graph, box, KOKKOS_LAMBDA(Run run) {
        run.for_each_unknown_in_order([=](int n) { u[n] += correction[parents[n]]; });
      });
}

void store_inflow(Graph graph, const Box& box, const double* u, double* result) {
  for_each_run(
      "halolab::aggregation::inflow", graph, box, KOKKOS_LAMBDA(const Run& run) {
        graph.store_residual(
            run, u, [](int) { return 0.0; }, result);
      });
}

}  // namespace

GraphLevel::GraphLevel(const mpi::Communicator& ranks, const HostGraph& host, int depth)
    : TimedLevel(ranks, host.tiles, depth),
      rows_(host.numbering.rows()),
      parents_of_children_(upload(host.parents_of_children)),
      graph_{host.numbering.order,    upload(host.numbering.first_further_unknown),
             upload(host.first_link), upload(host.west),
             upload(host.south),      upload(host.sink),
             upload(host.weight),     upload(host.links)},
      u_(zeros_for(host.vector_size)),
      b_(zeros_for(host.vector_size)),
      r_(new_vector()),
      traffic_(ranks, host) {}

DeviceArray<double> GraphLevel::new_vector() const { return zeros_for(rows_.cells()); }

void GraphLevel::clear_b() {
  compute(Work::vectors, [&] { zero_all(b_); });
}

void GraphLevel::gather_b() {
  if (traffic_.moves_unknowns()) timed(Work::gather, [&] { traffic_.gather(b()); });
}

void GraphLevel::scatter_u() {
  if (traffic_.moves_unknowns()) timed(Work::gather, [&] { traffic_.scatter(u()); });
}

void GraphLevel::exchange_u() {
  timed(Work::exchange, [&] { traffic_.fill_ghosts(u()); });
}

Loop GraphLevel::half_sweep(Colour colour) {
  return {1, [this, colour](const Box& box) { relax_unknowns(graph_, box, colour, u(), b(), r()); },
          [this] { exchange_u(); }};
}

Loop GraphLevel::half_sweep_from_zero() {
  return {0, [this](const Box& box) { start_unknowns(graph_, box, u(), b()); }};
}

// A block that begins in a box ends a cell beyond it.
Loop GraphLevel::restriction_to(const GraphLevel& below) {
  return {2,
          [this, &below](const Box& box) { restrict_residual(graph_, box, u(), b(), r(), below); },
          [this] { exchange_u(); }};
}

Loop GraphLevel::prolongation_from(const GraphLevel& below) const {
  return {0, [this, &below](const Box& box) { add_from_parents(graph_, box, below, u()); }};
}

Loop GraphLevel::inflow_into(double* result) {
  return {1, [this, result](const Box& box) { store_inflow(graph_, box, u(), result); },
          [this] { exchange_u(); }};
}

void GraphLevel::restrict_b_to(const GraphLevel& below) const {
  const int* parents = below.parents_of_children();
  const double* values = b();
  double* sums = below.b();
  for_each_run_by_block(
      "halolab::aggregation::pockets", graph_, blocks_beginning_in(tile()),
      KOKKOS_LAMBDA(const Run& run) { add_to_parents(run, values, parents, sums); });
}

void GraphLevel::keep_b_of_pockets() const {
  const double* values = b();
  double* kept = u();
  const double* weight = graph_.weight;
  for_each_run(
      "halolab::aggregation::pockets", graph_, tile(), KOKKOS_LAMBDA(const Run& run) {
        run.for_each_unknown([=](int n) { kept[n] = weight[n] == 0 ? values[n] : 0.0; });
      });
}

}  // namespace halolab::aggregation
