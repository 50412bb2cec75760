#include <fmt/core.h>

#include <atomic>
#include <deque>

#include "bench/network.hpp"
#include "bench/periodic_tiles.hpp"
#include "halolab/exchange/array_exchanger.hpp"
#include "halolab/exchange/transport.hpp"

namespace halolab::bench {
namespace {

std::vector<Packing> packings_to_time(const ModeSpec& mode) {
  if (!is_safe(mode)) return {};
  if (mode.transport().uses_shared_memory) return {Packing::automatic};
  if (mode == ExchangeOptions{}.mode)
    return {Packing::datatype, Packing::buffer, Packing::automatic};
  return {Packing::datatype, Packing::buffer};
}

// Tiles that send in both directions must stay square, and so cannot have the longest edges.
std::vector<int> edges_to_time(Direction direction, bool quick) {
  if (direction == Direction::both)
    return quick ? std::vector{16, 128} : std::vector{16, 128, 1024};
  return quick ? std::vector{16, 1024} : std::vector{16, 128, 1024, 16'384, 131'072};
}

// The ways to do one exchange.
struct Contenders {
  std::vector<Json> labels;
  std::vector<mpi::Work> works;
};

Contenders contenders_on(const PeriodicTiles& tiles, Direction direction, int halo) {
  Contenders all;
  const auto add = [&](std::string_view mode, std::string_view packing, mpi::Work work) {
    all.labels.push_back(
        {{"mode", mode}, {"packing", packing}, {"direction", name(direction)}, {"halo", halo}});
    all.works.push_back(std::move(work));
  };
  for (const ModeSpec mode : all_modes()) {
    for (const Packing packing : packings_to_time(mode)) {
      add(name(mode), name(packing), tiles.through_exchanger(mode, packing));
    }
  }
  if (tiles.allows_bare_loop()) add("bare", "none", tiles.bare_loop());
  return all;
}

Table time_edges(const mpi::Communicator& comm, const Options& options, Direction direction,
                 int halo) {
  Table table{
      fmt::format("One exchange, {}, halo {}, by cells along the edge", name(direction), halo),
      "edge"};
  // The plainest pattern and the hardest stand for the rest.
  table.detail =
      !(direction == Direction::rows && halo == 1) && !(direction == Direction::both && halo > 1);
  for (const int edge : edges_to_time(direction, options.quick)) {
    const PeriodicTiles tiles(comm, direction, edge, halo);
    const Contenders all = contenders_on(tiles, direction, halo);
    const auto timings = mpi::time_in_turns(comm, all.works, options.repeats(1.0));
    for (std::size_t n = 0; n < timings.size(); ++n) {
      if (n == table.series.size()) table.series.push_back({all.labels[n]});
      Series& series = table.series[n];
      series.points.push_back({edge, timings[n], {{"bytes", sizeof(double) * edge * halo}}});
      require_right(comm, tiles.is_filled_by(all.works[n]),
                    "the exchange " + name_of(table, series, series.points.back()));
    }
  }
  return table;
}

// What the library's exchange of several arrays saves over an exchange for each.
Table time_fields(const mpi::Communicator& comm, const Options& options) {
  constexpr int edge = 128;
  Table table{
      "Fields with rows of 1 KiB, in one exchange or in one each, by their number",
      "fields",
  };
  table.report_key = "fields";  // since every row of "results" has a mode and an edge
  for (const char* way : {"one", "one-each"}) table.series.push_back({Json{{"exchanges", way}}});
  for (const int count : {1, 4, 16}) {
    std::deque<PeriodicTiles> fields;
    std::vector<AnyArray> arrays;
    std::vector<mpi::Work> singles;
    for (int n = 0; n < count; ++n) {
      const PeriodicTiles& field = fields.emplace_back(comm, Direction::rows, edge, 1);
      arrays.push_back(field.as_array());
      singles.push_back(field.through_exchanger(Mode::nonblocking, Packing::automatic));
    }
    ArrayExchanger exchanger(comm, fields.front().tiles(), 1, {});
    const mpi::Work together = [&] { exchanger.exchange(arrays); };
    const mpi::Work apart = [&] {
      for (const mpi::Work& single : singles) single();
    };
    const auto timings = mpi::time_in_turns(comm, {together, apart}, options.repeats(0.5));
    for (const int way : {0, 1}) table.series[way].points.push_back({count, timings[way]});
    for (const PeriodicTiles& field : fields)
      require_right(comm, field.is_filled_by(together),
                    fmt::format("an exchange of {} fields", count));
  }
  return table;
}

// The bandwidth counts all the sides that a tile sends.
Json fit_series(Series& series, Direction direction) {
  const int sides = direction == Direction::both ? 4 : 2;
  std::vector<double> bytes;
  std::vector<double> seconds;
  for (const Point& point : series.points) {
    bytes.push_back(sides * point.figures["bytes"].get<double>());
    seconds.push_back(point.seconds.slowest.median);
  }
  const MessageCost cost = fit_message_cost(bytes, seconds);
  series.remark = cost.fits_poorly() ? cost.misfit_text() : cost.text();
  Json fit = series.labels;
  fit.update(cost.keys());
  return fit;
}

// The share of an exchange of 8 KiB edges that goes to trace spans while tracing is off. That is
// far below the noise of an exchange, so the spans are counted, and one is timed by itself.
double idle_tracing_share(const mpi::Communicator& comm, const Options& options) {
  const PeriodicTiles tiles(comm, Direction::rows, 1024, 1);
  const mpi::Work exchange = tiles.through_exchanger(Mode::nonblocking, Packing::automatic);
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
  for (const Direction direction : {Direction::rows, Direction::columns, Direction::both}) {
    for (const int halo : {1, 4}) {
      Table& table = findings.tables.emplace_back(time_edges(comm, options, direction, halo));
      for (Series& series : table.series) {
        findings.keys["fits"].push_back(fit_series(series, direction));
      }
      findings.keys["fastest"].push_back(
          {{"small", fastest_exchange(table, 0)},
           {"large", fastest_exchange(table, table.series.front().points.size() - 1)}});
    }
  }
  findings.tables.push_back(time_fields(comm, options));
  findings.keys["idle_tracing_share"] = idle_tracing_share(comm, options);
  if (comm.size() == 1) {
    findings.remarks.emplace_back(
        "One rank is its own neighbour and sends nothing, so these are the times of copies.\n"
        "To time messages: mpiexec -n 2 halolab bench exchange");
  }
  return findings;
}

}  // namespace halolab::bench
