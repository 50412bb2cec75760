#include <algorithm>
#include <cstddef>

#include "bench/bench.hpp"

namespace halolab::bench {
namespace {

// A rank's entry in one contest: a value, its cell, and a position that belongs to it.
struct Candidate {
  mpi::Located located;
  std::array<double, 2> position{};

  bool operator==(const Candidate& other) const {
    return located.value == other.located.value && located.index == other.located.index &&
           position == other.position;
  }
};

using Candidates = std::vector<Candidate>;

// Values repeat, and the lower cell is on the higher rank, so ties settled by rank would show.
Candidate candidate_of(int rank, int ranks, int contest) {
  const int cell = (ranks - 1 - rank) * 1000 + contest;
  return {{1.0 * ((rank + 1) * (contest + 1) % 3), cell}, {cell + 0.25, rank + 0.5}};
}

void keep_better(const Candidate* challengers, Candidate* best, std::size_t count) {
  for (std::size_t n = 0; n < count; ++n) {
    if (challengers[n].located.beats(best[n].located)) best[n] = challengers[n];
  }
}

// Three ways for all ranks to learn the winners of some contests at once.
class Contests {
 public:
  Contests(const mpi::Communicator& comm, int count)
      : comm_(comm), count_(count), best_(count), pairs_(count), positions_(count) {
    for (int n = 0; n < count; ++n) mine_.push_back(candidate_of(comm.rank(), comm.size(), n));
    const std::array lengths{1, 1, 2};
    const std::array<MPI_Aint, 3> offsets{offsetof(mpi::Located, value),
                                          offsetof(mpi::Located, index),
                                          offsetof(Candidate, position)};
    const std::array<MPI_Datatype, 3> types{MPI_DOUBLE, MPI_INT64_T, MPI_DOUBLE};
    mpi::check(
        MPI_Type_create_struct(3, lengths.data(), offsets.data(), types.data(), type_.out()));
    mpi::check(MPI_Type_commit(type_.out()));
    const auto combine = [](void* incoming, void* kept, int* length, MPI_Datatype*) {
      keep_better(static_cast<Candidate*>(incoming), static_cast<Candidate*>(kept), *length);
    };
    mpi::check(MPI_Op_create(combine, /*commute=*/1, operation_.out()));
  }

  // MPI_MAXLOC carries only the cell, so the winners tell their positions in a second reduction.
  void by_maxloc() {
    for (int n = 0; n < count_; ++n) {
      pairs_[n] = {mine_[n].located.value, static_cast<int>(mine_[n].located.index)};
    }
    comm_.allreduce(pairs_.data(), count_, MPI_DOUBLE_INT, MPI_MAXLOC);
    for (int n = 0; n < count_; ++n) {
      positions_[n] = pairs_[n].index == mine_[n].located.index ? mine_[n].position : Position{};
    }
    comm_.allreduce(positions_.data(), 2 * count_, MPI_DOUBLE, MPI_SUM);
    for (int n = 0; n < count_; ++n) best_[n] = {{pairs_[n].value, pairs_[n].index}, positions_[n]};
  }

  void by_custom_operation() {
    best_ = mine_;
    comm_.allreduce(best_.data(), count_, type_.get(), operation_.get());
  }

  void by_allgather() {
    everyones_.resize(mine_.size() * comm_.size());
    comm_.collective("MPI_Allgather", MPI_Allgather, MPI_Iallgather, mine_.data(), count_,
                     type_.get(), everyones_.data(), count_, type_.get(), comm_.get());
    std::copy_n(everyones_.begin(), count_, best_.begin());
    for (std::size_t start = count_; start < everyones_.size(); start += count_) {
      keep_better(&everyones_[start], best_.data(), count_);
    }
  }

  bool are_settled_by(const mpi::Work& method) {
    best_.assign(count_, {});
    method();
    for (int n = 0; n < count_; ++n) {
      if (best_[n] != winner(n)) return false;
    }
    return true;
  }

 private:
  using Position = std::array<double, 2>;
  struct DoubleInt {
    double value;
    int index;
  };

  Candidate winner(int contest) const {
    Candidate best;
    for (int rank = 0; rank < comm_.size(); ++rank) {
      const Candidate next = candidate_of(rank, comm_.size(), contest);
      if (next.located.value >= best.located.value) best = next;
    }
    return best;
  }

  const mpi::Communicator& comm_;
  int count_;
  Candidates mine_;
  Candidates best_;
  std::vector<DoubleInt> pairs_;
  std::vector<Position> positions_;
  Candidates everyones_;
  mpi::Datatype type_;
  mpi::Operation operation_;
};

}  // namespace

Findings reduce(const mpi::Communicator& comm, const Options& options) {
  Table table{"The best of all ranks, with its cell and position, by values reduced at once",
              "values"};
  for (const char* method : {"maxloc", "custom", "allgather"}) {
    table.series.push_back({{{"method", method}}});
  }
  for (const int values : {1, 3, 10, 30, 100, 300, 1000}) {
    Contests contests(comm, values);
    std::vector<mpi::Work> works{[&] { contests.by_maxloc(); },
                                 [&] { contests.by_custom_operation(); }};
    if (values == 1 || sizeof(Candidate) * values * comm.size() <= options.most_gathered_bytes) {
      works.emplace_back([&] { contests.by_allgather(); });
    } else {
      table.series.back().remark = "more values would take too much memory on so many ranks";
    }
    const auto timings = mpi::time_in_turns(comm, works, options.repeats(1.0));
    for (std::size_t n = 0; n < works.size(); ++n) {
      Series& series = table.series[n];
      series.points.push_back({values, timings[n]});
      require_right(comm, contests.are_settled_by(works[n]),
                    "the reduction " + name_of(table, series, series.points.back()));
    }
  }
  return {{table}};
}

}  // namespace halolab::bench
