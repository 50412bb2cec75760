// An evolution strategy for the weights of geometric multigrid's smoother, which scores them with
// the real solver. scripts/tune-smoother builds and runs it.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <random>
#include <string_view>

#include "halolab/solver/methods/geometric/visits.hpp"
#include "problems.hpp"

namespace halolab::tuner {
namespace {

constexpr int random_problem_count = 24;
constexpr int children = 12;         // of a generation
constexpr int survivors = 3;         // whose mean is the next generation's parent
constexpr double first_step = 0.04;  // the spread of a mutation, which shrinks to the last step
constexpr double last_step = 0.01;

SmootherWeights on_trial = tuned_weights;

constexpr std::pair<std::string_view, Omegas SmootherWeights::*> visits[] = {
    {"down", &SmootherWeights::down},
    {"up", &SmootherWeights::up},
    {"first", &SmootherWeights::first},
    {"finest", &SmootherWeights::finest}};

// The weights of all visits, one after another.
using Weights = std::vector<double>;

Weights flattened(const SmootherWeights& table) {
  Weights weights;
  for (const auto& [name, visit] : visits) {
    for (int n = 0; n < (table.*visit).size(); ++n) weights.push_back((table.*visit)(n));
  }
  return weights;
}

// Rounded as they are printed, so that what is pasted is what was scored.
SmootherWeights as_table(const Weights& weights) {
  auto next = weights.begin();
  const auto take = [&] { return std::round(*next++ * 100) / 100; };
  SmootherWeights table = tuned_weights;
  for (const auto& [name, visit] : visits) {
    Omegas omegas{take()};
    while (omegas.size() < (table.*visit).size()) omegas.append(take());
    table.*visit = omegas;
  }
  return table;
}

void print_table(const SmootherWeights& table) {
  fmt::print("inline constexpr SmootherWeights tuned_weights{{\n");
  for (const auto& [name, visit] : visits) {
    Weights row;
    for (int n = 0; n < (table.*visit).size(); ++n) row.push_back((table.*visit)(n));
    fmt::print("    .{} = {{{:.2f}}},\n", name, fmt::join(row, ", "));
  }
  fmt::print("}};\n");
}

double mean_decades(const Weights& weights, const std::vector<Problem>& problems) {
  on_trial = as_table(weights);
  double sum = 0;
  for (const Problem& problem : problems) sum += decades_gained(problem);
  return sum / static_cast<double>(problems.size());
}

struct Candidate {
  Weights weights;
  double score;  // more is better
};

class Search {
 public:
  explicit Search(unsigned seed) : random_(seed) {}

  // The best weights that were met, which are never worse than the start.
  Weights improve(const Weights& start, unsigned generations) {
    Candidate best = scored(start);
    Weights parent = start;
    for (unsigned n = 0; n < generations; ++n) {
      const double step = first_step * std::pow(last_step / first_step, 1.0 * n / generations);
      const std::vector<Candidate> fittest = fittest_children(parent, step);
      if (fittest.front().score > best.score) best = fittest.front();
      parent = mean_of(fittest);
      fmt::print(stderr, "generation {} of {}: {:.3f}\n", n + 1, generations, best.score);
    }
    return best.weights;
  }

  void print_scores(std::string_view name, const Weights& weights) const {
    fmt::print("{:<8}{:8.3f}{:8.3f}{:8.3f}{:8.3f}\n", name, scored(weights).score,
               mean_decades(weights, smooth_), mean_decades(weights, rough_),
               mean_decades(weights, unseen_));
  }

 private:
  Candidate scored(const Weights& weights) const {
    return {weights, mean_decades(weights, smooth_) + mean_decades(weights, rough_)};
  }

  std::vector<Candidate> fittest_children(const Weights& parent, double step) {
    std::normal_distribution mutation(0.0, step);
    std::vector<Candidate> all;
    for (int n = 0; n < children; ++n) {
      Weights child = parent;
      for (double& weight : child) weight += mutation(random_);
      all.push_back(scored(child));
    }
    std::stable_sort(all.begin(), all.end(),
                     [](const Candidate& a, const Candidate& b) { return a.score > b.score; });
    all.resize(survivors);
    return all;
  }

  static Weights mean_of(const std::vector<Candidate>& fittest) {
    Weights mean(fittest.front().weights.size());
    for (const Candidate& each : fittest) {
      for (std::size_t n = 0; n < mean.size(); ++n) mean[n] += each.weights[n] / survivors;
    }
    return mean;
  }

  std::mt19937_64 random_;
  std::vector<Problem> smooth_ = smooth_problems();
  std::vector<Problem> rough_ = random_problems(random_problem_count, 1);
  // No part of the score, so they show whether a gain holds beyond the problems that were fitted.
  std::vector<Problem> unseen_ = random_problems(random_problem_count, 2);
};

void tune(unsigned generations, unsigned seed) {
  Search search(seed);
  const Weights today = flattened(tuned_weights);
  const Weights found = search.improve(today, generations);
  fmt::print("Mean decades by which the residual falls; the score is smooth + random.\n");
  fmt::print("{:<8}{:>8}{:>8}{:>8}{:>8}\n", "weights", "score", "smooth", "random", "unseen");
  search.print_scores("plain", Weights(today.size(), 1.0));
  search.print_scores("today", today);
  search.print_scores("found", found);
  print_table(as_table(found));
}

std::optional<unsigned> whole_number(std::string_view text) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace
}  // namespace halolab::tuner

// Takes the place of the library's weak definition.
const halolab::SmootherWeights& halolab::smoother_weights() { return tuner::on_trial; }

int main(int argc, char** argv) {
  using halolab::tuner::whole_number;
  const auto generations = whole_number(argc == 3 ? argv[1] : "");
  const auto seed = whole_number(argc == 3 ? argv[2] : "");
  if (!generations || !seed) {
    fmt::print(stderr, "tune-smoother: GENERATIONS and SEED must be two whole numbers\n");
    return 2;
  }
  MPI_Init(&argc, &argv);
  Kokkos::initialize();
  halolab::tuner::tune(*generations, *seed);
  Kokkos::finalize();
  MPI_Finalize();
}
