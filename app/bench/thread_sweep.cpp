#include <chrono>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>
#include <thread>

#include "bench/bench.hpp"
#include "halolab/measure/cpu_time.hpp"
#include "job/text.hpp"

namespace halolab::bench {
namespace {

// Some terms of the midpoint rule for the integral of 4 / (1 + x²) from 0 to 1.
double part_of_pi(const Range& part, int terms) {
  double sum = 0.0;
  for (int n = part.begin; n < part.end; ++n) {
    const double x = (n + 0.5) / terms;
    sum += 4 / (1 + x * x);
  }
  return sum / terms;
}

// Empty if the sum was wrong.
std::optional<Point> time_pi(int threads, const Options& options) {
  const int terms = options.quick ? 1 << 20 : 1 << 24;
  std::vector<double> parts(threads);
  const auto work = [&](int n) { parts[n] = part_of_pi(share({0, terms}, threads, n), terms); };
  time_team(threads, work);  // warms up

  std::vector<mpi::RankSeconds> wall;
  std::vector<double> process;
  std::vector<double> main_thread;
  for (int sample = 0; sample < options.samples; ++sample) {
    const TeamSeconds seconds = time_team(threads, work);
    wall.push_back({seconds.wall, seconds.wall, seconds.wall});
    process.push_back(seconds.process_cpu);
    main_thread.push_back(seconds.main_thread_cpu);
  }
  const double pi = std::accumulate(parts.begin(), parts.end(), 0.0);
  if (!(std::abs(pi - std::numbers::pi) < 1e-9)) return std::nullopt;
  return Point{threads,
               mpi::summarise(wall),
               {{"process_cpu_seconds", estimate_median(process).median},
                {"main_thread_cpu_seconds", estimate_median(main_thread).median}}};
}

// Any other way to wait would keep a core busy.
void sleep_until_all_arrive(const mpi::Communicator& comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  mpi::check(MPI_Ibarrier(comm.get(), &request));
  while (!mpi::test(request)) std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

}  // namespace

Table sweep_threads(const mpi::Communicator& comm, const Options& options) {
  const auto cores = static_cast<int>(mpi::allowed_cpus().size());
  Series series{{{"study", "threads"}}};
  bool right = true;
  if (comm.is_root()) {
    for (const int threads : std::set{1, 2, 4, 10, cores}) {
      const std::optional<Point> point = time_pi(threads, options);
      if (point) series.points.push_back(*point);
      right = right && point;
    }
  }
  sleep_until_all_arrive(comm);
  require_right(comm, right, "a sum shared among threads");
  const std::string title =
      "Wall and CPU time of one sum, by the threads that share it on rank 0's ";
  return {title + app::counted(cores, "core"), "threads", {series}};
}

}  // namespace halolab::bench
