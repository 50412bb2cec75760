#include "halolab/solver/methods/aggregation/graph_level.hpp"

#include "halolab/solver/methods/aggregation/cycle_shape.hpp"

namespace halolab::aggregation {
namespace {

void zero(const Range& unknowns, double* vector) {
  for_each_index(
      "halolab::aggregation::zero", unknowns, KOKKOS_LAMBDA(int n) { vector[n] = 0.0; });
}

DeviceArray<double> zeros_for(int unknowns) {
  const Box rows = Coarsened::rows_for(unknowns);
  auto vector = make_unset_array<double, Memory>("vector", rows.cells());
  store_terms(
      rows, KOKKOS_LAMBDA(int, int) { return 0.0; }, Cells::over(vector.data(), rows));
  return vector;
}

// Unlike for_each_index(), this lets a CPU vectorise.
template <class Body>
void for_each_further(const char* label, const Range& unknowns, const Body& body) {
  for_each_cell(
      label, {unknowns, {0, 1}}, KOKKOS_LAMBDA(int n, int) { body(n); });
}

// A first half-sweep from zero, which needs no neighbours.
struct Start {
  const double* weight;
  const double* b;
  double* u;
  Colour colour;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int n) const {
    u[n] = colour == Colour::red ? weight[n] * b[n] : 0.0;
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Site& at) const { (*this)(at.own); }
};

// b, and the inflow through listed links, which it leaves zero again.
template <bool has_b, bool has_inflow>
struct Source {
  const double* b;
  double* inflow;

  KOKKOS_FORCEINLINE_FUNCTION double take(int n) const {
    const double own = has_b ? b[n] : 0.0;
    if (!has_inflow) return own;
    const double sum = own + inflow[n];
    inflow[n] = 0.0;
    return sum;
  }
};

template <class AnySource>
struct Relax {
  Graph graph;
  AnySource source;
  double* u;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Site& at) const {
    const double rest = graph.residual_at(at, u, source.take(at.own));
    u[at.own] = multiply_add(graph.weight[at.own], rest, u[at.own]);
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int n) const {
    u[n] = multiply_add(graph.weight[n], graph.residual_of_further(n, u, source.take(n)), u[n]);
  }
};

template <class AnySource>
struct StoreResidual {
  Graph graph;
  AnySource source;
  const double* u;
  double* r;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Site& at) const {
    r[at.own] = graph.residual_at(at, u, source.take(at.own));
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int n) const {
    r[n] = graph.residual_of_further(n, u, source.take(n));
  }
};

void keep_where_weightless(const Box& rows, int unknowns, const double* weight, const double* from,
                           double* to) {
  for_each_cell(
      "halolab::aggregation::pockets", rows, KOKKOS_LAMBDA(int i, int row) {
        const int n = row * Coarsened::row_length + i;
        if (n < unknowns) to[n] = weight[n] == 0 ? from[n] : 0.0;
      });
}

}  // namespace

GraphLevel::GraphLevel(const mpi::Communicator& ranks, const Coarsened& made, int depth)
    : TimedLevel(ranks, made.graph.tiles, depth),
      total_unknowns_(made.graph.total_unknowns),
      rows_(Coarsened::rows_for(made.graph.numbering.size())),
      reach_(made.graph.reach),
      numbering_(made.graph.numbering),
      graph_{numbering_.order(),
             {{upload(made.graph.west), upload(made.graph.south)}, upload(made.graph.sink)},
             upload(made.graph.weight)},
      links_(made.graph),
      u_(zeros_for(made.vector_size())),
      b_(zeros_for(made.vector_size())),
      r_(new_vector()),
      inflow_(links_.empty() ? DeviceArray<double>{} : new_vector()),
      border_(made.graph.border),
      transfer_(made.lineage),
      shipping_(ranks, made.shipments) {
  for (const auto& [numbering, first] : made.lineage.homes)
    further_in_b_.push_back({first + numbering.order().places(), first + numbering.size()});
}

DeviceArray<double> GraphLevel::new_vector() const {
  return zeros_for(static_cast<int>(rows_.cells()));
}

void GraphLevel::gather_b() {
  if (shipping_.moves_unknowns()) timed(Work::gather, [&] { shipping_.gather(b()); });
}

void GraphLevel::scatter_u() {
  if (shipping_.moves_unknowns()) timed(Work::gather, [&] { shipping_.scatter(u()); });
}

void GraphLevel::exchange_u() {
  timed(Work::exchange, [&] { border_.fill_ghosts(u()); });
}

// Whole rows are one run if no ghost between them has unknowns. A GPU, whose boxes are whole tiles,
// takes the ghosts along: they have no weight, sink or link.
template <class Use>
void GraphLevel::visit_runs(const Box& box, Colour colour, const Use& use) const {
  if (box.empty()) return;
  const bool is_one_run = !on_host || (box.x == tile().x && tiles().x.sides_with_neighbours() == 0);
  const int rows = is_one_run ? box.y.size() : 1;
  for (int j = box.y.begin; j < box.y.end; j += rows)
    use(graph_.order.places_in({box.x, {j, j + rows}}, colour));
}

template <class Body>
void GraphLevel::for_each_unknown(const char* label, const Box& box, Colour colour,
                                  const Body& body) const {
  for_each_site(label, graph_.order, box, colour, body);
  visit_runs(box, colour, [&](const Range& places) {
    for_each_further(label, numbering_.further_at(places), body);
  });
}

template <bool has_b, class Use>
void GraphLevel::visit_source(const Box& box, Colour colour, const Use& use) const {
  if (box.empty()) return;
  links_.any_at(graph_.order.places_in(box, colour)) ? use(Source<has_b, true>{b(), inflow_.data()})
                                                     : use(Source<has_b, false>{b(), nullptr});
}

void GraphLevel::read_links(const Box& box, Colour colour) const {
  visit_runs(box, colour, [&](const Range& places) {
    links_.store_inflow(places, colour, u(), inflow_.data());
  });
}

Chain GraphLevel::half_sweep_from_zero() {
  const auto start = [this](const Box& box) {
    for (const Colour colour : both_colours)
      for_each_unknown("halolab::aggregation::start", box, colour,
                       Start{graph_.weight, b(), u(), colour});
  };
  return {{0, start}};
}

// Listed links may join unknowns of one colour, so all are read before any of those changes.
Chain GraphLevel::half_sweep(int number) {
  const Colour colour = colour_of(number);
  const auto read = [this, colour](const Box& box) { read_links(box, colour); };
  const auto relax = [this, colour](const Box& box) {
    visit_source<true>(box, colour, [&]<class AnySource>(const AnySource& source) {
      for_each_unknown("halolab::aggregation::relax", box, colour,
                       Relax<AnySource>{graph_, source, u()});
    });
  };
  const auto exchange = [this] { exchange_u(); };
  if (links_.empty()) return {{1, relax, exchange}};
  return {{reach_, read, exchange}, {1, relax}};
}

template <bool has_b>
void GraphLevel::store_residual(const Box& box, double* result) const {
  for (const Colour colour : both_colours) {
    read_links(box, colour);
    visit_source<has_b>(box, colour, [&]<class AnySource>(const AnySource& source) {
      for_each_unknown("halolab::aggregation::residual", box, colour,
                       StoreResidual<AnySource>{graph_, source, u(), result});
    });
  }
}

Chain GraphLevel::inflow_into(double* result) {
  return {{reach_, [this, result](const Box& box) { store_residual<false>(box, result); },
           [this] { exchange_u(); }}};
}

void GraphLevel::restrict_strays(const double* values, GraphLevel& below) {
  for (const Range& further : below.further_in_b_) zero(further, below.b());
  below.transfer().restrict_strays(values, below.b());
}

// A block that begins in a box ends a cell beyond it.
void GraphLevel::restrict_residual(const Chain& before, GraphLevel& below) {
  const auto restrict = [&](const Box& box) {
    const Box blocks = blocks_beginning_in(box);
    store_residual<true>(cells_of(blocks).within(tile()), r());
    below.transfer().restrict_blocks(blocks, all_children, SplitValues{graph_.order, r()},
                                     below.b());
  };
  run_chain(*this, Work::down, before + Chain{{reach_ + 1, restrict, [this] { exchange_u(); }}});
  compute(Work::down, [&] { restrict_strays(r(), below); });
}

void GraphLevel::correct_from(const GraphLevel& below, Work work, const Chain& after) {
  compute(work, [&] { below.transfer().prolong_to_strays(below.u(), u()); });
  const auto prolong = [&](const Box& box) {
    below.transfer().prolong_to_cells(box, all_children, below.u(), SplitValues{graph_.order, u()});
  };
  run_chain(*this, work, Chain{{0, prolong}} + after);
}

void GraphLevel::restrict_b(GraphLevel& below) {
  const auto restrict = [&](const Box& box) {
    below.transfer().restrict_blocks(blocks_beginning_in(box), all_children,
                                     SplitValues{graph_.order, b()}, below.b());
  };
  run_chain(*this, Work::vectors, {{0, restrict}});
  restrict_strays(b(), below);
}

void GraphLevel::keep_b_of_pockets() const {
  keep_where_weightless(rows_, numbering_.size(), graph_.weight, b(), u());
}

}  // namespace halolab::aggregation
