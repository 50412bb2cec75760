#include <gmock/gmock.h>

#include <numbers>
#include <regex>

#include "input/support.hpp"

namespace halolab::testing {
namespace {

using ::testing::ElementsAre;

const std::string every_table = R"toml(x = [-1, "2*pi"]
[constants]
a = "2*b"
b = 0.1
[equation]
source = "a*x"
coefficient = "1/3"
exact = { file = "data/it's \"here\".h5", dataset = "/u" }
[boundary]
left = { type = " Robin ", alpha = 2, value = "y" }
bottom.type = "periodic"
top.type = "PERIODIC"
[decomposition]
tiles = "2 X 3"
x_cells = [5, 7]
halo = 4.0
distribute = "local"
[exchange]
mode = "Even-Odd"
packing = "buffer"
wait = "poll"
gpu_aware = false
deadlock_after = "never"
[solver]
method = "sor"
preconditioner = "none"
tolerance = 0.30000000000000004
absolute_tolerance = 1
max_iterations = 1e6
check_every = 7
omega = 1.5
initial = 300
[output]
file = "out/b.h5"
fields = ["flux", "error", "flux"]
write = "gather"
[checkpoint]
every_seconds = 60
)toml";

TEST(Config, HasDefaultsForAllButTheCells) {
  const Config config = parse_config(small_grid, "some/folder/case.toml");
  EXPECT_EQ(config.grid.x.cells, 12);
  EXPECT_EQ(config.grid.y.upper, 1.0);
  EXPECT_TRUE(config.source.is_zero() && config.initial.is_zero());
  EXPECT_FALSE(config.kind() != OperatorKind::uniform || config.exact || config.exchange.wait);
  EXPECT_EQ(config.boundaries[Side::top].type, BoundaryType::dirichlet);
  EXPECT_EQ(config.exchange.options.mode, Mode::nonblocking);
  EXPECT_EQ(config.exchange.deadlock_after, 2.0);
  EXPECT_EQ(config.exchange.options.gpu_aware, std::nullopt);
  EXPECT_EQ(config.solver.tolerance, 1e-8);
  EXPECT_EQ(config.output.file, "case.out.h5");
  EXPECT_EQ(config.checkpoint.file, "case.out.checkpoint.h5");
}

TEST(Config, ReadsTheProblem) {
  const Config config = parse_config(small_grid + every_table, "/cases/case.toml");
  EXPECT_EQ(config.grid.x.upper, 2 * std::numbers::pi);
  EXPECT_EQ(config.constants, (Constants{{"a", 0.2}, {"b", 0.1}}));
  EXPECT_EQ(std::get<Formula>(config.source.from).text, "a*x");
  EXPECT_EQ(config.source.origin, "/cases/case.toml:8: equation.source");
  EXPECT_EQ(std::get<double>(config.coefficient.from), 1.0 / 3);
  EXPECT_EQ(std::get<StoredArray>(config.exact->from).file, "/cases/data/it's \"here\".h5");
  EXPECT_EQ(config.boundaries[Side::left].type, BoundaryType::robin);
  EXPECT_EQ(config.boundaries[Side::left].alpha, 2.0);
  EXPECT_TRUE(periodic_y(config.boundaries));
}

TEST(Config, ReadsHowToSolveIt) {
  const Config config = parsed(every_table);
  EXPECT_EQ(config.decomposition.tiles, (TileCounts{2, 3}));
  EXPECT_THAT(config.decomposition.x_cells, ElementsAre(5, 7));
  EXPECT_EQ(config.decomposition.halo, 4);
  EXPECT_EQ(config.decomposition.distribute, Distribute::local);
  EXPECT_EQ(config.exchange.options.mode, Mode::even_odd);
  EXPECT_EQ(config.exchange.options.packing, Packing::buffer);
  EXPECT_EQ(config.exchange.wait, mpi::Waiting::poll);
  EXPECT_FALSE(config.exchange.deadlock_after);
  EXPECT_EQ(config.exchange.options.gpu_aware, std::optional(false));
  EXPECT_EQ(config.solver.method, Method::sor);
  EXPECT_EQ(config.solver.preconditioner, Preconditioner::none);
  EXPECT_EQ(config.solver.absolute_tolerance, 1.0);
  EXPECT_EQ(config.solver.max_iterations, 1'000'000);
  EXPECT_EQ(config.solver.check_every, 7);
  EXPECT_EQ(config.solver.omega, 1.5);
  EXPECT_THAT(config.output.fields, ElementsAre(Quantity::u, Quantity::flux, Quantity::error));
  EXPECT_TRUE(config.output.gather);
  EXPECT_EQ(config.checkpoint.file, "out/b.checkpoint.h5");
  EXPECT_EQ(config.checkpoint.every_seconds, 60.0);
}

TEST(Config, ResolvedTextGivesTheSameCaseFromAnotherFolder) {
  const Config first = parsed(every_table, {"grid.y=[1e-20, 0.1]", "output.file=é $x.h5"});
  const Config again = parse_config(first.resolved, "/elsewhere/other.toml");
  EXPECT_EQ(again.resolved, first.resolved);
  EXPECT_EQ(again.solver.tolerance, 0.30000000000000004);
  EXPECT_EQ(again.grid.y.lower, 1e-20);
  EXPECT_EQ(again.output.file, "é $x.h5");
  EXPECT_EQ(std::get<StoredArray>(again.exact->from).file,
            absolute(std::get<StoredArray>(first.exact->from).file));
}

TEST(Config, OutputsThatDifferHaveCheckpointsThatDiffer) {
  EXPECT_EQ(parsed("", {"output.file=job.1"}).checkpoint.file, "job.1.checkpoint.h5");
  EXPECT_EQ(parsed("", {"output.file="}).checkpoint.file, "");
}

TEST(Config, ReadsFilesAsEditorsSaveThem) {
  const std::string clean = small_grid + every_table;
  const std::string expected = parse_config(clean, "case.toml").resolved;
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + clean, std::regex_replace(clean, std::regex("\n"), "\r\n"),
        std::regex_replace(clean, std::regex(" = "), "\t=\t"), clean.substr(0, clean.size() - 1)}) {
    EXPECT_EQ(parse_config(saved, "case.toml").resolved, expected);
  }
}

TEST(Overrides, TakeTomlValuesAndBareWordsAndTheLastWins) {
  const Config config =
      parsed(every_table, {"solver.method=cg", " solver.method = Jacobi ", "grid.cells=[12, 9]",
                           "equation.source=x == y", "constants.b=.5", "decomposition.tiles=2x1"});
  EXPECT_EQ(config.solver.method, Method::jacobi);
  EXPECT_EQ(config.solver.omega, 1.5);
  EXPECT_EQ(config.grid.y.cells, 9);
  EXPECT_EQ(std::get<Formula>(config.source.from).text, "x == y");
  EXPECT_EQ(config.constants.at("a"), 1.0);
  EXPECT_EQ(config.decomposition.tiles, (TileCounts{2, 1}));
}

TEST(Overrides, ChangeOneKeyOfATableOrReplaceItWhole) {
  EXPECT_EQ(parsed(every_table, {"boundary.left.value=3"}).boundaries[Side::left].alpha, 2.0);
  const Config replaced = parsed(every_table, {R"(boundary.left={ type = "neumann" })"});
  EXPECT_EQ(replaced.boundaries[Side::left].alpha, 0.0);
  EXPECT_TRUE(replaced.walls[Side::left].value.is_zero());
}

}  // namespace
}  // namespace halolab::testing
