#include "check/check.hpp"

namespace halolab::check {
namespace {

// The ranks in `tied` offer the largest value. Indices fall or rise with the rank, so that settling
// a tie by rank goes wrong in one or the other.
Case tie_case(const mpi::Communicator& comm, std::int64_t cells, const Range& tied, bool rising) {
  const auto offer = [=, ranks = comm.size()](int rank) {
    return mpi::Located{tied.contains(rank) ? 2.5 : -1.0 - rank,
                        cells - 1 - (rising ? ranks - 1 - rank : rank)};
  };
  const mpi::Located expected = offer(rising ? tied.begin : tied.end - 1);
  return {fmt::format("{} cells on {} ranks, the largest value on ranks {} to {}, indices {}",
                      cells, comm.size(), tied.begin, tied.end - 1, rising ? "rising" : "falling"),
          [=, &comm]() -> Finding {
            const mpi::Located best = comm.max_location(offer(comm.rank()), cells);
            if (best.value == expected.value && best.index == expected.index) return std::nullopt;
            return fmt::format("the result is {} at index {} and should be {} at index {}",
                               best.value, best.index, expected.value, expected.index);
          }};
}

Suite tie_suite(const mpi::Communicator& comm, const std::string& operation, std::int64_t cells,
                mpi::Waiting waiting) {
  const char* call = waiting == mpi::Waiting::block ? "MPI_Allreduce" : "MPI_Iallreduce";
  Suite suite{fmt::format("{} with {}", call, operation), waiting, {}};
  const int ranks = comm.size();
  for (const Range& tied :
       {Range{0, ranks}, Range{ranks / 2, ranks}, Range{0, 1}, Range{ranks - 1, ranks}}) {
    suite.cases.push_back(tie_case(comm, cells, tied, true));
    suite.cases.push_back(tie_case(comm, cells, tied, false));
  }
  return suite;
}

}  // namespace

std::vector<Suite> reduction_suites(const mpi::Communicator& comm) {
  constexpr std::int64_t within_int = 2'000'000'000;
  constexpr std::int64_t beyond_int = 1'000'000'000'000;
  return {tie_suite(comm, "MPI_MAXLOC", within_int, mpi::Waiting::block),
          tie_suite(comm, "MPI_MAXLOC", within_int, mpi::Waiting::poll),
          tie_suite(comm, "a custom operation", beyond_int, mpi::Waiting::block),
          tie_suite(comm, "a custom operation", beyond_int, mpi::Waiting::poll)};
}

}  // namespace halolab::check
