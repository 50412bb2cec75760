#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <memory>

#include "halolab/exchange/buffer.hpp"
#include "halolab/exchange/exchanger.hpp"
#include "halolab/exchange/links.hpp"
#include "halolab/field/for_each_cell.hpp"
#include "halolab/study/bench/cell_checks.hpp"
#include "halolab/study/bench/network.hpp"

namespace halolab::bench {
namespace {

// What a tile sends: rows are contiguous in memory, and columns are strided.
enum class Direction { rows, columns };

constexpr auto names(Direction) { return std::array{"rows", "columns"}; }

// The ranks in one periodic line of tiles, so that each sends two messages.
class TileRing {
 public:
  TileRing(const mpi::Communicator& comm, Direction direction, int edge, int halo)
      : comm_(comm), direction_(direction) {
    // Tiles are square while that is cheap, and then get thinner.
    const int thickness = std::clamp((1 << 20) / edge, std::min(edge, 8), edge);
    const Partition along = Partition::even(edge, 1, false);
    const Partition across = Partition::even(thickness * comm.size(), comm.size(), true);
    tiles_ = has_rows() ? Decomposition{along, across} : Decomposition{across, along};
    const HostField host = make_host_field("bench", tiles_.tile(comm.rank()), halo);
    mark_tile(host, tiles_.box());
    field_ = to_device(host);
  }

  mpi::Work through_exchanger(Mode mode, Packing packing) const {
    const auto exchanger = std::make_shared<Exchanger>(
        comm_, tiles_, field_.halo(), Corners::without, ExchangeOptions{mode, packing});
    return [this, exchanger] {
      exchanger->exchange(field_);
      finish_kernels();
    };
  }

  bool allows_bare_loop() const {
    return has_rows() && field_.halo() == 1 && comm_.size() > 1 && mpi_reaches_fields();
  }

  // The same messages with nothing of halolab's between the loop and MPI.
  mpi::Work bare_loop() const {
    const Links links({tiles_}, comm_.rank());
    const Box tile = field_.tile();
    const Cells cells = field_.cells();
    const Link down = *links.on(Side::bottom);
    const Link up = *links.on(Side::top);
    return [this, tile, cells, down, up] {
      const int count = tile.x.size();
      std::array<MPI_Request, 4> requests{};
      MPI_Irecv(&cells(0, tile.y.begin - 1), count, MPI_DOUBLE, down.peer, down.receive_tag(),
                comm_.get(), &requests[0]);
      MPI_Irecv(&cells(0, tile.y.end), count, MPI_DOUBLE, up.peer, up.receive_tag(), comm_.get(),
                &requests[1]);
      MPI_Isend(&cells(0, tile.y.begin), count, MPI_DOUBLE, down.peer, down.send_tag(), comm_.get(),
                &requests[2]);
      MPI_Isend(&cells(0, tile.y.end - 1), count, MPI_DOUBLE, up.peer, up.send_tag(), comm_.get(),
                &requests[3]);
      comm_.wait_all(requests);
    };
  }

  bool is_filled_by(const mpi::Work& exchange) const {
    const Box first = ghosts(field_.tile(), has_rows() ? Side::bottom : Side::left, field_.halo());
    const Box last = ghosts(field_.tile(), has_rows() ? Side::top : Side::right, field_.halo());
    for (const Box& box : {first, last}) fill(field_, box, 0.0);
    finish_kernels();
    exchange();
    const HostField host = to_host(field_);
    return is_marked(host, first, tiles_.box()) && is_marked(host, last, tiles_.box());
  }

 private:
  bool has_rows() const { return direction_ == Direction::rows; }

  const mpi::Communicator& comm_;
  Direction direction_;
  Decomposition tiles_;
  Field field_;
};

// The ways to do one ring's exchange.
struct Contenders {
  std::vector<Json> labels;
  std::vector<mpi::Work> works;
};

Contenders contenders_on(const TileRing& ring, Direction direction, int halo) {
  Contenders all;
  const auto add = [&](std::string_view mode, std::string_view packing, mpi::Work work) {
    all.labels.push_back(
        {{"mode", mode}, {"packing", packing}, {"direction", name(direction)}, {"halo", halo}});
    all.works.push_back(std::move(work));
  };
  for (const Mode mode : all_modes) {
    if (!is_safe(mode)) continue;
    for (const Packing packing : {Packing::datatype, Packing::buffer}) {
      add(name(mode), name(packing), ring.through_exchanger(mode, packing));
    }
  }
  add(name(Mode::nonblocking), name(Packing::automatic),
      ring.through_exchanger(Mode::nonblocking, Packing::automatic));
  if (ring.allows_bare_loop()) add("bare", "none", ring.bare_loop());
  return all;
}

Table time_edges(const mpi::Communicator& comm, const Options& options, Direction direction,
                 int halo) {
  Table table{
      fmt::format("One exchange of {}, halo {}, by cells along the edge", name(direction), halo),
      "edge"};
  const auto lengths =
      options.quick ? std::vector{16, 1024} : std::vector{16, 128, 1024, 16'384, 131'072};
  for (const int edge : lengths) {
    const TileRing ring(comm, direction, edge, halo);
    const Contenders all = contenders_on(ring, direction, halo);
    const auto timings = mpi::time_in_turns(comm, all.works, options.repeats(1.0));
    for (std::size_t n = 0; n < timings.size(); ++n) {
      if (n == table.series.size()) table.series.push_back({all.labels[n]});
      Series& series = table.series[n];
      series.points.push_back({edge, timings[n], {{"bytes", sizeof(double) * edge * halo}}});
      require_right(comm, ring.is_filled_by(all.works[n]),
                    "the exchange " + name_of(table, series, series.points.back()));
    }
  }
  return table;
}

// A rank sends two messages an exchange, and the bandwidth counts both.
Json fit_series(Series& series) {
  std::vector<double> bytes;
  std::vector<double> seconds;
  for (const Point& point : series.points) {
    bytes.push_back(2 * point.figures["bytes"].get<double>());
    seconds.push_back(point.seconds.slowest.median);
  }
  const MessageCost cost = fit_message_cost(bytes, seconds);
  series.remark = cost.text();
  Json fit = series.labels;
  fit.update({{"latency", cost.latency}, {"bandwidth", cost.bandwidth}});
  return fit;
}

// The share of an exchange of 8 KiB edges that goes to trace spans while tracing is off. That is
// far below the noise of an exchange, so the spans are counted, and one is timed by itself.
double idle_tracing_share(const mpi::Communicator& comm, const Options& options) {
  const TileRing ring(comm, Direction::rows, 1024, 1);
  const mpi::Work exchange = ring.through_exchanger(Mode::nonblocking, Packing::automatic);
  Timeline& timeline = comm.timeline();
  timeline.start(0);
  exchange();
  timeline.stop();
  const auto spans = static_cast<double>(timeline.dropped());

  constexpr int batch = 1000;
  const mpi::Work idle_spans = [&timeline] {
    for (int n = 0; n < batch; ++n) {
      const Timeline::Scope scope(timeline, Activity::pack);
      std::atomic_signal_fence(std::memory_order_seq_cst);  // keeps the loop from being dropped
    }
  };
  const auto timings = mpi::time_in_turns(comm, {exchange, idle_spans}, options.repeats(0.5));
  return spans * timings[1].slowest.median / batch / timings[0].slowest.median;
}

}  // namespace

Findings exchange(const mpi::Communicator& comm, const Options& options) {
  Findings findings;
  summarise_links(measure_links(comm, options), findings);
  for (const Direction direction : {Direction::rows, Direction::columns}) {
    for (const int halo : {1, 4}) {
      Table& table = findings.tables.emplace_back(time_edges(comm, options, direction, halo));
      for (Series& series : table.series) findings.keys["fits"].push_back(fit_series(series));
    }
  }
  findings.keys["idle_tracing_share"] = idle_tracing_share(comm, options);
  if (comm.size() == 1) {
    findings.remarks.emplace_back(
        "One rank is its own neighbour and sends nothing, so these are the times of copies. "
        "To time messages: mpiexec -n 2 halolab bench exchange");
  }
  return findings;
}

}  // namespace halolab::bench
