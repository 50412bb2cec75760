#include "halolab/mpi/max_location.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

namespace halolab::mpi {
namespace {

constexpr std::int64_t largest_int = std::numeric_limits<int>::max();

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature.
void keep_larger(void* incoming, void* kept, int* count, MPI_Datatype*) {
  const auto* challenger = static_cast<const Located*>(incoming);
  auto* best = static_cast<Located*>(kept);
  for (int n = 0; n < *count; ++n) best[n].join(challenger[n]);
}

}  // namespace

MaxLocation::MaxLocation(std::int64_t cells) : wide_(cells > largest_int) {}

void MaxLocation::define_wide_reduction() const {
  const std::array lengths{1, 1};
  const std::array<MPI_Aint, 2> offsets{offsetof(Located, value), offsetof(Located, index)};
  const std::array<MPI_Datatype, 2> types{MPI_DOUBLE, MPI_INT64_T};
  check(MPI_Type_create_struct(2, lengths.data(), offsets.data(), types.data(), wide_type_.out()));
  check(MPI_Type_commit(wide_type_.out()));
  check(MPI_Op_create(keep_larger, /*commute=*/1, wide_operation_.out()));
}

Located MaxLocation::operator()(const Communicator& comm, Located mine) const {
  // A comparison with NaN is false both ways, so the winner would depend on the reduction's order.
  if (std::isnan(mine.value)) mine.value = std::numeric_limits<double>::infinity();
  if (!comm.uses_mpi()) return mine;
  if (wide_) {
    if (wide_type_.get() == MPI_DATATYPE_NULL) define_wide_reduction();
    comm.allreduce(&mine, 1, wide_type_.get(), wide_operation_.get());
    return mine;
  }
  struct {
    double value;
    int index;
  } pair{mine.value, static_cast<int>(std::min(mine.index, largest_int))};
  comm.allreduce(&pair, 1, MPI_DOUBLE_INT, MPI_MAXLOC);
  return {pair.value, pair.index};
}

}  // namespace halolab::mpi
