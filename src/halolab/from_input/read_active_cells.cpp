#include "halolab/from_input/read_active_cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "halolab/from_input/host_values.hpp"
#include "halolab/from_input/input_fields.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {
namespace {

// Every rank holds all runs, and `plan` evaluates every cell on one process.
constexpr std::size_t most_runs = 4'000'000;
constexpr std::int64_t most_cells = 4'000'000'000;

void require_few(std::size_t runs) {
  if (runs <= most_runs) return;
  throw Error(Fault::input,
              fmt::format("can have at most {} runs of active cells along the rows", most_runs));
}

void add_runs(Cells values, const Box& box, const Grid& grid, std::vector<CellRun>& runs) {
  for (int j = box.y.begin; j < box.y.end; ++j) {
    for (int i = box.x.begin; i < box.x.end; ++i) {
      if (!std::isfinite(values(i, j))) {
        throw Error(Fault::input,
                    fault_text(grid, {i, j, values(i, j)}, Allowed::finite) +
                        ". If a dataset leaves land missing, give missing = 0 beside its name");
      }
      if (values(i, j) == 0) continue;
      if (runs.empty() || runs.back().row != j || runs.back().x.end != i)
        runs.push_back({j, {i, i}});
      ++runs.back().x.end;
    }
  }
  require_few(runs.size());
}

std::vector<CellRun> runs_in_rows(const Config& config, const FieldInput& field,
                                  const ArrayReader& arrays, const Range& rows,
                                  const ShareRead& tell) {
  constexpr int cells_a_band = 1 << 20;
  const Range columns = config.grid.box().x;
  const int height = std::max(cells_a_band / columns.size(), 1);
  const auto cells = static_cast<double>(Box{columns, rows}.cells());
  double cells_read = 0;
  std::vector<CellRun> runs;
  for (int j = rows.begin; j < rows.end; j += height) {
    for (int i = 0; i < columns.end; i += cells_a_band) {
      const Box box{columns.within({i, i + cells_a_band}), rows.within({j, j + height})};
      add_runs(HostValues(config, field, arrays, box).cells(), box, config.grid, runs);
      cells_read += static_cast<double>(box.cells());
      tell(cells_read / cells);
    }
  }
  return runs;
}

// Collective. One rank's runs follow another's.
std::vector<CellRun> of_all_ranks(const mpi::Communicator& comm, const std::vector<CellRun>& own) {
  std::string bytes;
  for (const std::string& part :
       comm.gather({reinterpret_cast<const char*>(own.data()), own.size() * sizeof(CellRun)}))
    bytes += part;
  comm.broadcast(bytes);
  std::vector<CellRun> all(bytes.size() / sizeof(CellRun));
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(all.data()));
  return all;
}

}  // namespace

ActiveCells read_active_cells(const mpi::Communicator* comm, const Config& config,
                              const FieldInput& field, const ArrayReader& arrays,
                              const ShareRead& tell) {
  const Box grid = config.grid.box();
  if (field.number() != nullptr && !field.is_zero()) return ActiveCells(grid);
  const auto together = [&](const std::function<void()>& work) {
    const auto blamed = [&] { blamed_on(field.origin, work); };
    comm != nullptr ? mpi::agree(*comm, blamed) : blamed();
  };
  std::vector<CellRun> runs;
  together([&] {
    if (field.is_zero()) return;
    if (grid.cells() > most_cells)
      throw Error(Fault::input, fmt::format("can vary over at most {} cells", most_cells));
    runs = runs_in_rows(config, field, arrays,
                        comm != nullptr ? share(grid.y, comm->size(), comm->rank()) : grid.y, tell);
  });
  const std::uint64_t own = runs.size();
  const std::uint64_t count = comm != nullptr ? comm->reduced(own, MPI_SUM) : own;
  together([&] {
    require_few(count);
    if (count == 0) throw Error(Fault::input, "is 0 in every cell, which leaves nothing to do");
  });
  return {grid, comm != nullptr ? of_all_ranks(*comm, runs) : std::move(runs)};
}

}  // namespace halolab
