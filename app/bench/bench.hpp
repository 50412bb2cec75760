#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/mpi/timing.hpp"

// The studies of `halolab bench`. Each is collective, and its findings are whole on rank 0.
namespace halolab::bench {

using Json = nlohmann::ordered_json;

enum class Benchmark { exchange, datatypes, reduce, scatter, memory };

constexpr auto names(Benchmark) {
  return std::array{"exchange", "datatypes", "reduce", "scatter", "memory"};
}

struct Options {
  int samples = 9;
  bool quick = false;        // small sizes and short samples: a check, not a measurement
  std::optional<int> cells;  // along a side of the grid, for `memory`
  std::size_t most_gathered_bytes = std::size_t{8} << 20;  // on each rank, for `reduce`
  bool all_samples = false;                                // however long they take

  // For a part of a benchmark that may take about so many seconds.
  double patience(double seconds) const {
    return all_samples ? std::numeric_limits<double>::infinity() : seconds;
  }
  mpi::Repeats repeats(double seconds) const {
    return {samples, quick ? 0.0 : 5e-4, patience(seconds)};
  }
};

struct Point {
  std::int64_t x = 0;
  mpi::Timing seconds;
  Json figures = Json::object();  // more keys for its row of the report
  std::optional<double> baseline_ratio{};
};

struct Series {
  Json labels;  // the keys and values that tell it from the benchmark's other series
  std::vector<Point> points{};
  std::string remark{};
};

// Series with the same values of x.
struct Table {
  std::string title;
  std::string x_key;
  std::vector<Series> series{};
  bool detail = false;                 // printed only on request
  std::string report_key = "results";  // of the list that takes its rows
};

struct Findings {
  std::vector<Table> tables;
  Json keys = Json::object();          // for the top level of the report
  std::vector<std::string> remarks{};  // to be read before the tables
};

// Calls `visit(table, series, point)`. The findings may be const.
template <class SomeFindings, class Visit>
void for_each_point(SomeFindings& findings, const Visit& visit) {
  for (auto& table : findings.tables) {
    for (auto& series : table.series) {
      for (auto& point : series.points) visit(table, series, point);
    }
  }
}

Findings run(Benchmark benchmark, const mpi::Communicator& comm, const Options& options);

Findings exchange(const mpi::Communicator& comm, const Options& options);
Findings datatypes(const mpi::Communicator& comm, const Options& options);
Findings reduce(const mpi::Communicator& comm, const Options& options);
Findings scatter(const mpi::Communicator& comm, const Options& options);
Findings memory(const mpi::Communicator& comm, const Options& options);

// A part of `memory`: rank 0 shares one sum among more and more threads while the others sleep.
Table sweep_threads(const mpi::Communicator& comm, const Options& options);

// The mode and packing that win one column of a table of exchanges, as a row of the report. `tied`
// counts the others that are not surely slower. The bare loop is no mode, and takes no part.
Json fastest_exchange(const Table& table, std::size_t column);

// What a benchmark throws, on every rank, rather than report the time of a wrong answer.
class WrongData : public SharedError {
 public:
  explicit WrongData(const std::string& message) : SharedError(Fault::system, message) {}
};

// Collective.
void require_right(const mpi::Communicator& comm, bool right, const std::string& what);

// The labels' values, as in "nonblocking buffer rows halo=4".
std::string name_of(const Series& series);
// Unique in a report, and the same from one report to the next.
std::string name_of(const Table& table, const Series& series, const Point& point);

// The headlines, and then a table of medians for each study, a line a series.
std::string text_of(const Findings& findings, bool with_details);
Json report_of(const Findings& findings);

}  // namespace halolab::bench
