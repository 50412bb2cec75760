// `run`, `compare` and `plan` on a workload that shares nothing with the Poisson solve.

#include <gmock/gmock.h>

#include "compare/compare.hpp"
#include "halolab/exchange/field_exchanger.hpp"
#include "halolab/field/statistics.hpp"
#include "plan/plan.hpp"
#include "run/run.hpp"
#include "support/quiet_run.hpp"

namespace halolab::app {
namespace {

using ::testing::HasSubstr;
using testing::quiet_job;
using testing::world;

constexpr int ring_cells = 24;
constexpr int ring_rows = 8;
constexpr int cells_a_step = 2;

Field ring_after(std::int64_t steps, const Box& tile, int halo) {
  const HostField ring = make_host_field("ring", tile, halo);
  for (int j = tile.y.begin; j < tile.y.end; ++j) {
    for (int i = tile.x.begin; i < tile.x.end; ++i)
      ring.cells()(i, j) =
          wrapped(i - cells_a_step * static_cast<int>(steps), ring_cells) + 100 * j;
  }
  return to_device(ring);
}

// Each step turns a ring of numbers by two cells, which takes one exchange.
class Turning final : public Run, public Trial {
 public:
  Turning(const Distribution& distribution, std::int64_t steps)
      : distribution_(distribution), steps_(steps) {}

  void read_input() override {
    ring_ = ring_after(0, distribution_.decomposition.tile(world().rank()), distribution_.halo);
  }
  void set_up() override {
    exchanger_.emplace(world(), distribution_.decomposition, distribution_.halo,
                       Ghosts::without_corners, distribution_.exchange);
  }
  void iterate() override {
    const Box tile = ring_.tile();
    for (std::int64_t step = 0; step < steps_; ++step) {
      exchanger_->exchange(ring_);
      const HostField ring = to_host(ring_);
      for (int j = tile.y.begin; j < tile.y.end; ++j) {
        for (int i = tile.x.end - 1; i >= tile.x.begin; --i)
          ring.cells()(i, j) = ring.cells()(i - cells_a_step, j);
      }
      ring_ = to_device(ring);
    }
  }
  void iterate(const std::function<bool()>&) override { iterate(); }
  void exchange() override { exchanger_->exchange(ring_); }
  Ending ending() override { return {Status::completed, steps_, checksum(world(), ring_)}; }
  RunResult finish() override {
    RunResult result{ending()};
    result.headline = fmt::format("completed {} steps", steps_);
    result.add_line("turned", "by {} cells", cells_a_step * steps_);
    result.keys["turned"] = cells_a_step * steps_;
    return result;
  }

 private:
  const Distribution& distribution_;
  std::int64_t steps_;
  Field ring_;
  std::optional<FieldExchanger> exchanger_;
};

// Its halo is a multiple of two cells. It may claim more bytes a cell than it sends or holds.
class Ring final : public Workload {
 public:
  explicit Ring(Config config, std::int64_t steps = 5, std::int64_t claimed_bytes = 8)
      : Workload(std::move(config)), steps_(steps), claimed_bytes_(claimed_bytes) {}

  std::string_view label() const override { return "ring"; }
  int halo(const Decomposition& tiles, const ModeSpec&, std::optional<int> asked) const override {
    return std::max(std::min(asked.value_or(0), tiles.narrowest()) / cells_a_step, 1) *
           cells_a_step;
  }
  Pattern pattern(const Distribution& distribution) const override {
    const ArrayShape claimed{claimed_bytes_, distribution.halo};
    return {.decomposition = distribution.decomposition,
            .halo = distribution.halo,
            .payload = Payload::of({&claimed, 1})};
  }
  Footprint memory(const RunShape& shape, int rank) const override {
    const auto bytes = static_cast<double>(shape.decomposition.tile(rank).cells() * claimed_bytes_);
    return {bytes, bytes, bytes};
  }
  IterationWork work(const Distribution& distribution) const override {
    return {{{.distribution = distribution,
              .ghosts = Ghosts::without_corners,
              .exchanges = 1,
              .updates = 1}}};
  }
  std::unique_ptr<Run> start_run(const RunContext& context) const override {
    return std::make_unique<Turning>(context.distribution, steps_);
  }
  StandIn stand_in(std::optional<std::int64_t> iterations) const override {
    return {std::make_unique<Ring>(config(), iterations.value_or(steps_))};
  }
  MakeTrial read_for_trials(const mpi::Communicator&, const Distribution&) const override {
    return [steps = steps_](const Distribution& distribution) {
      auto trial = std::make_unique<Turning>(distribution, steps);
      trial->read_input();
      trial->set_up();
      return trial;
    };
  }
  Footprint memory_for_trials(const Box&, int) const override { return {}; }

 private:
  std::int64_t steps_;
  std::int64_t claimed_bytes_;
};

class SecondWorkload : public ::testing::Test {
 protected:
  static Config ring_input() {
    return parse_config(R"(
        grid.cells = [24, 8]
        boundary = { left.type = "periodic", right.type = "periodic" }
        decomposition.tiles = "columns"
        exchange.wait = "poll")",
                        "ring.toml");
  }
  static std::uint64_t checksum_after(std::int64_t steps) {
    return checksum(testing::alone(), ring_after(steps, {{0, ring_cells}, {0, ring_rows}}, 0));
  }
  void TearDown() override { world().set_waiting(usual_); }

 private:
  mpi::Waiting usual_ = world().waiting();
};

TEST_F(SecondWorkload, IsRunAndReported) {
  const Ring ring(ring_input());
  const RunRecord record = run(quiet_job(), ring, {});
  const Json report = run_report(record, {});
  EXPECT_EQ(report["status"], "completed");
  EXPECT_EQ(report["iterations"], 5);
  EXPECT_EQ(report["method"], "ring");
  EXPECT_EQ(report["halo"], 2);
  EXPECT_EQ(report["checksum"], fmt::format("{:016x}", checksum_after(5)));
  EXPECT_EQ(report["turned"], 10);
  EXPECT_TRUE(report["output"].is_null() && report["checkpoint"].is_null());
  EXPECT_FALSE(report.contains("residual"));
  if (!world().is_root()) return;
  EXPECT_THAT(run_summary(record), HasSubstr("ring.toml: completed 5 steps\n"));
  EXPECT_THAT(run_summary(record), HasSubstr("turned    by 10 cells\n"));
}

TEST_F(SecondWorkload, IsRefusedIfItsOwnMemoryDoesNotFit) {
  EXPECT_THROW(run(quiet_job(), Ring(ring_input(), 5, std::int64_t{1} << 50), {}), SharedError);
}

TEST_F(SecondWorkload, IsComparedAtTheHalosThatItCanUse) {
  const Ring ring(ring_input());
  CompareRequest request;
  request.modes = {Mode::nonblocking, Mode::sendrecv};
  request.halos = {1, 2, 5};
  request.repeats = 2;
  request.iterations = 7;
  const Comparison comparison = compare(quiet_job(), ring, request);
  std::vector<int> halos;
  for (const ComparedRow& row : comparison.rows) {
    halos.push_back(row.choice.halo);
    EXPECT_EQ(row.measured.value().checksum, checksum_after(7));
    EXPECT_EQ(row.measured.value().exchanges, 7);
  }
  EXPECT_THAT(halos, ::testing::UnorderedElementsAre(2, 2, 4, 4));
  EXPECT_THAT(comparison_text(ring.config(), comparison), HasSubstr("7 iterations of ring"));
  EXPECT_THAT(verdict_text(ring, comparison), ::testing::Not(HasSubstr("Left to itself")));
}

TEST_F(SecondWorkload, IsPlannedByItsOwnMessagesMemoryAndWork) {
  const Machine machine;
  const auto report_with = [&](std::int64_t bytes_a_cell) {
    return plan_report(make_plan(Ring(ring_input(), 5, bytes_a_cell), 4, {}, machine));
  };
  const Json light = report_with(8);
  const Json heavy = report_with(1000);
  EXPECT_EQ(heavy["method"], "ring");
  EXPECT_EQ(heavy["messages"]["count"], 8);
  EXPECT_NEAR(heavy["messages"]["largest"], cells_a_step * ring_rows * 1000, 8) << "and a stamp";
  EXPECT_EQ(heavy["memory"]["rank_0"], 6 * ring_rows * 1000);
  EXPECT_EQ(heavy["best"]["halo"], 2);
  EXPECT_EQ(light["verdicts"]["blocking"], "unsafe");
  EXPECT_EQ(heavy["verdicts"]["blocking"], "deadlock") << "its messages pass the eager limit";
  const Json& seconds = heavy["best"]["iteration_seconds"];
  EXPECT_DOUBLE_EQ(seconds["compute"], 6 * ring_rows * machine.cells.figure.update);
  EXPECT_GT(seconds["exchange"], light["best"]["iteration_seconds"]["exchange"]);
  EXPECT_EQ(seconds["reduce"], 0);
}

}  // namespace
}  // namespace halolab::app
