#include <algorithm>
#include <memory>

#include "bench/bench.hpp"
#include "bench/cell_checks.hpp"
#include "halolab/field/scatter.hpp"
#include "halolab/mesh/tiling.hpp"

namespace halolab::bench {
namespace {

// At least as many columns as rows, so that on two ranks already no tile is contiguous.
Decomposition square_tiles(int ranks, int edge) {
  const Tiling tiling = tilings(ranks, ranks, ranks, false, false).front();
  const int columns = std::max(tiling.px, tiling.py);
  const int rows = std::min(tiling.px, tiling.py);
  return {Partition::even(columns * edge, columns, false),
          Partition::even(rows * edge, rows, false)};
}

// A grid on rank 0, and the ways to deal it out into tiles with halos.
class Dealer {
 public:
  Dealer(const mpi::Communicator& comm, int edge)
      : comm_(comm),
        tiles_(square_tiles(comm.size(), edge)),
        whole_(make_host_field("whole", comm.is_root() ? tiles_.box() : Box{}, 0)),
        local_(make_host_field("tile", tiles_.tile(comm.rank()), 1)),
        outbox_(whole_.tile().cells()),
        inbox_(local_.tile().cells()) {
    mark_tile(whole_, tiles_.box());
  }

  mpi::Work by_datatypes(ScatterMethod method) const {
    const ScatterArrays arrays{storage_box(tiles_.box(), 0), local_.storage()};
    const auto types = std::make_shared<TileScatter>(comm_, tiles_, arrays, MPI_DOUBLE, method);
    return [this, types] { types->scatter(whole_.data(), local_.data()); };
  }

  void by_packing() {
    double* packed = outbox_.data();
    for (int rank = 0; comm_.is_root() && rank < comm_.size(); ++rank) {
      const Box tile = tiles_.tile(rank);
      for (int j = tile.y.begin; j < tile.y.end; ++j) {
        packed = std::copy_n(&whole_.cells()(tile.x.begin, j), tile.x.size(), packed);
      }
    }
    const auto count = static_cast<int>(inbox_.size());
    comm_.collective("MPI_Scatter", MPI_Scatter, MPI_Iscatter, outbox_.data(), count, MPI_DOUBLE,
                     inbox_.data(), count, MPI_DOUBLE, 0, comm_.get());
    const Box& tile = local_.tile();
    const double* row = inbox_.data();
    for (int j = tile.y.begin; j < tile.y.end; ++j, row += tile.x.size()) {
      std::copy_n(row, tile.x.size(), &local_.cells()(tile.x.begin, j));
    }
  }

  // Whether it fills the tile, and nothing around it.
  bool is_dealt_by(const mpi::Work& method) const {
    Kokkos::deep_copy(local_.view(), 0.0);
    method();
    return all_cells(local_, local_.storage(), [&](int i, int j, double value) {
      return value == (local_.tile().contains(i, j) ? mark_of(tiles_.box(), i, j) : 0.0);
    });
  }

 private:
  const mpi::Communicator& comm_;
  Decomposition tiles_;
  HostField whole_;
  HostField local_;
  std::vector<double> outbox_;
  std::vector<double> inbox_;
};

}  // namespace

Findings scatter(const mpi::Communicator& comm, const Options& options) {
  const std::int64_t most_cells = options.quick ? 1 << 14 : 1 << 24;  // on rank 0
  Table table{"Scattering square tiles from rank 0, by cells along a tile's edge", "edge"};
  for (const char* method : {"scatterv", "subarrays", "packed"}) {
    table.series.push_back({{{"method", method}}});
  }
  for (int edge = 8; edge == 8 || std::int64_t{edge} * edge * comm.size() <= most_cells;
       edge *= 4) {
    Dealer dealer(comm, edge);
    const std::vector<mpi::Work> works{dealer.by_datatypes(ScatterMethod::scatterv),
                                       dealer.by_datatypes(ScatterMethod::alltoallw),
                                       [&] { dealer.by_packing(); }};
    const auto timings = mpi::time_in_turns(comm, works, options.repeats(3.0));
    for (std::size_t n = 0; n < works.size(); ++n) {
      Series& series = table.series[n];
      series.points.push_back({edge, timings[n], {{"bytes", sizeof(double) * edge * edge}}});
      require_right(comm, dealer.is_dealt_by(works[n]),
                    "the scatter " + name_of(table, series, series.points.back()));
    }
  }
  return {{table}};
}

}  // namespace halolab::bench
