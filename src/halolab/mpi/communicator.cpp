#include "halolab/mpi/communicator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace halolab::mpi {
namespace {

// An operation for MPI, on values that travel as two words each.
template <class T>
// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature.
void join_each(void* incoming, void* kept, int* count, MPI_Datatype*) {
  static_assert(sizeof(T) == 2 * sizeof(std::uint64_t));
  for (int n = 0; n < *count; ++n) static_cast<T*>(kept)[n].join(static_cast<T*>(incoming)[n]);
}

// A failure goes to the parent's error handler, which by default aborts the program. The duplicate
// inherits the handler that returns instead.
Comm duplicate_of(MPI_Comm parent) {
  const InCall in_call("MPI_Comm_dup");
  MPI_Errhandler callers = MPI_ERRHANDLER_NULL;
  check(MPI_Comm_get_errhandler(parent, &callers));
  check(MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN));
  Comm duplicate;
  const int status = MPI_Comm_dup(parent, duplicate.out());
  MPI_Comm_set_errhandler(parent, callers);
  MPI_Errhandler_free(&callers);
  check(status);
  return duplicate;
}

}  // namespace

Communicator::Communicator(MPI_Comm parent) {
  if (parent == MPI_COMM_SELF) {
    node_.cpus = static_cast<int>(allowed_cpus().size());
    waiting_ = Waiting::block;
    return;
  }
  comm_ = duplicate_of(parent);
  check(MPI_Comm_rank(get(), &rank_));
  check(MPI_Comm_size(get(), &size_));
  node_ = find_node(get());
  check(MPI_Type_contiguous(2, MPI_UINT64_T, two_words_.out()));
  check(MPI_Type_commit(two_words_.out()));
  check(MPI_Op_create(join_each<SumAndMax>, /*commute=*/1, sum_and_max_.out()));
  check(MPI_Op_create(join_each<Located>, /*commute=*/1, wide_max_location_.out()));
  oversubscribed_ = any(node_.ranks > node_.cpus);
  waiting_ = oversubscribed_ ? Waiting::poll : Waiting::block;
}

void Communicator::wait_all(std::span<MPI_Request> requests) const {
  if (requests.empty()) return;
  const InCall in_call("MPI_Waitall");
  const int count = static_cast<int>(requests.size());
  if (waiting_ == Waiting::block) {
    check(MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE));
    return;
  }
  poll_until([&] {
    int done = 0;
    check(MPI_Testall(count, requests.data(), &done, MPI_STATUSES_IGNORE));
    return done != 0;
  });
}

void Communicator::barrier() const {
  if (uses_mpi()) collective("MPI_Barrier", MPI_Barrier, MPI_Ibarrier, get());
}

void Communicator::allreduce(void* values, int count, MPI_Datatype type, MPI_Op operation) const {
  if (!uses_mpi()) return;
  const Timeline::Scope scope(timeline_, Activity::reduce);
  collective("MPI_Allreduce", MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, values, count, type,
             operation, get());
}

void Communicator::allreduce(std::span<SumAndMax> values) const {
  allreduce(values.data(), static_cast<int>(values.size()), two_words_.get(), sum_and_max_.get());
}

Located Communicator::max_location(Located mine, std::int64_t cells) const {
  // A comparison with NaN is false both ways, so the winner would depend on the reduction's order.
  if (std::isnan(mine.value)) mine.value = std::numeric_limits<double>::infinity();
  if (!uses_mpi()) return mine;
  // MPI_MAXLOC carries only an int, so larger grids take an operation of our own.
  constexpr std::int64_t largest_int = std::numeric_limits<int>::max();
  if (cells > largest_int) {
    allreduce(&mine, 1, two_words_.get(), wide_max_location_.get());
    return mine;
  }
  struct {
    double value;
    int index;
  } pair{mine.value, static_cast<int>(std::min(mine.index, largest_int))};
  allreduce(&pair, 1, MPI_DOUBLE_INT, MPI_MAXLOC);
  return {pair.value, pair.index};
}

void Communicator::broadcast(void* values, int count, MPI_Datatype type, int root) const {
  if (uses_mpi()) collective("MPI_Bcast", MPI_Bcast, MPI_Ibcast, values, count, type, root, get());
}

void Communicator::broadcast(std::string& text, int root) const {
  int length = static_cast<int>(text.size());
  broadcast(&length, 1, MPI_INT, root);
  text.resize(length);
  broadcast(text.data(), length, MPI_CHAR, root);
}

std::vector<std::string> Communicator::gather(const std::string& bytes) const {
  if (!uses_mpi()) return {bytes};
  const InCall in_call("MPI_Igatherv");
  const int length = static_cast<int>(bytes.size());
  std::vector<int> lengths(is_root() ? size_ : 0);
  start_and_wait(MPI_Igather, &length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0, get());

  std::vector<int> starts(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string joined(is_root() ? starts.back() + lengths.back() : 0, '\0');
  start_and_wait(MPI_Igatherv, bytes.data(), length, MPI_CHAR, joined.data(), lengths.data(),
                 starts.data(), MPI_CHAR, 0, get());

  std::vector<std::string> parts(lengths.size());
  for (std::size_t n = 0; n < parts.size(); ++n) parts[n] = joined.substr(starts[n], lengths[n]);
  return parts;
}

std::vector<int> Communicator::all_gather(int value) const {
  std::vector<int> values(size_, value);
  if (!uses_mpi()) return values;
  const InCall in_call("MPI_Iallgather");
  start_and_wait(MPI_Iallgather, &value, 1, MPI_INT, values.data(), 1, MPI_INT, get());
  return values;
}

}  // namespace halolab::mpi
