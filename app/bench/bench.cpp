#include "bench/bench.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace halolab::bench {

Findings run(Benchmark benchmark, const mpi::Communicator& comm, const Options& options) {
  constexpr std::array studies{exchange, datatypes, reduce, scatter, memory};
  return studies.at(static_cast<std::size_t>(benchmark))(comm, options);
}

void require_right(const mpi::Communicator& comm, bool right, const std::string& what) {
  const int first = comm.reduced(right ? comm.size() : comm.rank(), MPI_MIN);
  if (first == comm.size()) return;
  throw WrongData(
      fmt::format("{} gave wrong data on rank {}; `halolab check-mpi` tests whether "
                  "the MPI library is at fault",
                  what, first));
}

std::string name_of(const Series& series) {
  std::vector<std::string> words;
  for (const auto& [key, value] : series.labels.items()) {
    words.push_back(value.is_string() ? value.get<std::string>() : key + "=" + value.dump());
  }
  return fmt::format("{}", fmt::join(words, " "));
}

std::string name_of(const Table& table, const Series& series, const Point& point) {
  return fmt::format("{} {}={}", name_of(series), table.x_key, point.x);
}

}  // namespace halolab::bench
