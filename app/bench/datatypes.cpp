#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "bench/bench.hpp"

namespace halolab::bench {
namespace {

// Each selects side × side doubles from the start of an array: the first two as rows with a gap
// after each, the last in one run, as programs describe more elements than an int can count.
enum class Shape { subarray, vector, large_count };

constexpr auto names(Shape) { return std::array{"subarray", "vector", "large-count"}; }
constexpr std::array all_shapes{Shape::subarray, Shape::vector, Shape::large_count};

int pitch_of(Shape shape, int side) { return shape == Shape::large_count ? side : side + 2; }
std::int64_t squared(int side) { return std::int64_t{side} * side; }

mpi::Datatype chunks_and_remainder(std::int64_t elements) {
  constexpr int chunk = 1000;
  const auto count = static_cast<int>(elements / chunk);
  mpi::Datatype chunks;
  mpi::Datatype remainder;
  mpi::check(MPI_Type_vector(count, chunk, chunk, MPI_DOUBLE, chunks.out()));
  mpi::check(MPI_Type_contiguous(static_cast<int>(elements % chunk), MPI_DOUBLE, remainder.out()));

  const std::array lengths{1, 1};
  const std::array<MPI_Aint, 2> offsets{0, MPI_Aint{sizeof(double)} * chunk * count};
  const std::array parts{chunks.get(), remainder.get()};
  mpi::Datatype type;
  mpi::check(MPI_Type_create_struct(2, lengths.data(), offsets.data(), parts.data(), type.out()));
  mpi::check(MPI_Type_commit(type.out()));
  return type;
}

mpi::Datatype committed_type(Shape shape, int side) {
  if (shape == Shape::large_count) return chunks_and_remainder(squared(side));
  const int pitch = pitch_of(shape, side);
  if (shape == Shape::subarray)
    return mpi::subarray({{0, pitch}, {0, side}}, {{0, side}, {0, side}});
  mpi::Datatype type;
  mpi::check(MPI_Type_vector(side, side, pitch, MPI_DOUBLE, type.out()));
  mpi::check(MPI_Type_commit(type.out()));
  return type;
}

// A type too large to send is held to its size and to the bytes that it spans.
bool has_right_extent(Shape shape, int side) {
  const mpi::Datatype type = committed_type(shape, side);
  MPI_Count size = 0;
  MPI_Count start = 0;
  MPI_Count extent = 0;
  mpi::check(MPI_Type_size_x(type.get(), &size));
  mpi::check(MPI_Type_get_true_extent_x(type.get(), &start, &extent));
  constexpr MPI_Count bytes = sizeof(double);
  return size == bytes * squared(side) && start == 0 &&
         extent == bytes * (std::int64_t{side - 1} * pitch_of(shape, side) + side);
}

// A message from this rank to itself, read through the type and received as plain doubles.
class TypedMessage {
 public:
  TypedMessage(Shape shape, int side)
      : side_(side),
        pitch_(pitch_of(shape, side)),
        array_(std::size_t{1} * side * pitch_),
        received_(squared(side)) {
    std::iota(array_.begin(), array_.end(), 1.0);
  }

  void send(const mpi::Communicator& comm, const mpi::Datatype& type) {
    const mpi::InCall in_call("MPI_Sendrecv");
    mpi::check(MPI_Sendrecv(array_.data(), 1, type.get(), comm.rank(), 0, received_.data(),
                            side_ * side_, MPI_DOUBLE, comm.rank(), 0, comm.get(),
                            MPI_STATUS_IGNORE));
  }

  bool arrived() const {
    for (int n = 0; n < side_ * side_; ++n) {
      if (received_[n] != array_[n / side_ * pitch_ + n % side_]) return false;
    }
    return true;
  }

 private:
  int side_;
  int pitch_;
  std::vector<double> array_;
  std::vector<double> received_;
};

// Ten calls a sample, whatever their speed, so that the number of calls is under control.
constexpr int calls_a_sample = 10;

void make_and_free(Shape shape, int side, std::int64_t calls) {
  for (std::int64_t call = 0; call < calls; ++call) committed_type(shape, side);
}

mpi::Work sample_of(Shape shape, int side) {
  return [shape, side] { make_and_free(shape, side, calls_a_sample); };
}

// It takes intervals that are apart, and a factor that no change of clock speed explains.
std::string verdict_on(const Series& series, const char* cause) {
  const Estimate& first = series.points.front().seconds.slowest;
  const Estimate& last = series.points.back().seconds.slowest;
  if (last.high <= 2 * first.low) return "does not grow";
  if (last.low <= 2 * first.high) return "no clear growth";
  return fmt::format("grows {:.1f} times: {}", last.median / first.median, cause);
}

Series vary_calls(const mpi::Communicator& comm, const Options& options, Shape shape) {
  constexpr int side = 256;
  constexpr double patience = 4.0;
  Series series{{{"study", "calls"}, {"type", name(shape)}}};
  std::int64_t made = 0;
  for (std::int64_t calls = 100; calls <= (options.quick ? 1000 : 1'000'000); calls *= 10) {
    make_and_free(shape, side, calls - made);
    const mpi::Timing timing =
        mpi::time_repeatedly(comm, sample_of(shape, side), {options.samples, 0.0})
            .times(1.0 / calls_a_sample);
    made = std::max(made, calls) + calls_a_sample * (options.samples + 1);
    series.points.push_back({calls, timing, {{"elements", squared(side)}}});
    if (timing.slowest.median * 10 * static_cast<double>(calls) > patience) break;
  }
  series.remark = verdict_on(series, "MPI keeps something of the types that were freed");
  return series;
}

// The sizes take turns, so a cost that grows with the number of calls falls on all alike.
Series vary_size(const mpi::Communicator& comm, const Options& options, Shape shape) {
  constexpr std::array sides{32, 256, 4096, 46'341, 131'071};  // the last two pass 2^31 elements
  std::vector<mpi::Work> works;
  for (const int side : sides) {
    require_right(comm, has_right_extent(shape, side),
                  fmt::format("the size of a {} type of {} doubles", name(shape), squared(side)));
    works.push_back(sample_of(shape, side));
  }
  const auto timings =
      mpi::time_in_turns(comm, works, {options.samples, 0.0, options.patience(1.0)});
  Series series{{{"study", "size"}, {"type", name(shape)}}};
  for (std::size_t n = 0; n < sides.size(); ++n) {
    series.points.push_back({squared(sides[n]), timings[n].times(1.0 / calls_a_sample)});
  }
  series.remark = verdict_on(series, "a larger type costs more to make");
  return series;
}

void add_reuse(const mpi::Communicator& comm, const Options& options, Shape shape, Table& table) {
  Series once{{{"study", "reuse"}, {"type", name(shape)}, {"made", "once"}}};
  Series always{{{"study", "reuse"}, {"type", name(shape)}, {"made", "every-time"}}};
  for (const int side : {8, 32, 256}) {
    const mpi::Datatype kept = committed_type(shape, side);
    TypedMessage first(shape, side);
    TypedMessage second(shape, side);
    const auto timings = mpi::time_in_turns(
        comm,
        {[&] { first.send(comm, kept); }, [&] { second.send(comm, committed_type(shape, side)); }},
        options.repeats(0.3));
    require_right(comm, first.arrived() && second.arrived(),
                  fmt::format("sending a {} type of {} doubles", name(shape), squared(side)));
    once.points.push_back({squared(side), timings[0]});
    always.points.push_back({squared(side), timings[1]});
  }
  table.series.insert(table.series.end(), {once, always});
}

}  // namespace

Findings datatypes(const mpi::Communicator& comm, const Options& options) {
  Table calls{"Create, commit and free a type of one size, by calls made before", "calls"};
  Table size{"The same, equally often, by doubles in the type", "elements"};
  Table reuse{"A message through a type, by doubles in it", "elements"};
  for (const Shape shape : all_shapes) calls.series.push_back(vary_calls(comm, options, shape));
  for (const Shape shape : all_shapes) size.series.push_back(vary_size(comm, options, shape));
  for (const Shape shape : all_shapes) add_reuse(comm, options, shape, reuse);
  return {{calls, size, reuse}};
}

}  // namespace halolab::bench
