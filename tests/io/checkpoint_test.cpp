#include "halolab/io/checkpoint.hpp"

#include <limits>

#include "halolab/io/checkpoint_header.hpp"
#include "halolab/io/hdf5_data.hpp"
#include "halolab/io/hdf5_file.hpp"
#include "io/support.hpp"
#include "support/random.hpp"

namespace halolab::io {
namespace {

CellPositions positions_on(const Decomposition& tiles) {
  return {{{tiles.x.cells()}, {tiles.y.cells()}}};
}

using testing::alone;
using testing::contents;
using ::testing::HasSubstr;
using testing::refusal;
using testing::world;

constexpr int columns = 13;
constexpr int rows = 9;

Fingerprint plate() {
  return {{"grid.cells", "[13, 9]"}, {"equation.source", "x*y"}, {"none", ""}};
}

SolverState state_on(const Box& tile) {
  return {.iterations = 5'000'000'000,
          .history = {{0, 3.5, 1, 2}, {40, std::numeric_limits<double>::infinity(), 12, 8}},
          .numbers = {{"rho", 0.1}, {"level", -2.0}},
          .fields = {{"u", testing::numbered_field(tile, 2, 0.0)},
                     {"p", testing::numbered_field(tile, 1, 0.5)}}};
}

bool is_that_state(const SolverState& state) {
  const SolverState expected = state_on({});
  return state.iterations == expected.iterations && state.history == expected.history &&
         state.numbers == expected.numbers && state.fields.size() == 2 &&
         testing::misnumbered_cells(to_host(state.fields.at("u")), 0.0) == 0 &&
         testing::misnumbered_cells(to_host(state.fields.at("p")), 0.5) == 0;
}

TEST(Checkpoint, ComesBackOnOtherTilesAndOtherRanks) {
  const testing::ScratchFolder folder(world());
  testing::Random random(8);
  for (const Writing writing : {Writing::parallel, Writing::gather}) {
    const Decomposition before = random.decomposition(columns, rows, world().size(), false, false);
    Checkpoint(world(), folder / "c.h5", positions_on(before), before, plate())
        .write(state_on(before.tile(world().rank())), writing);
    for (const mpi::Communicator* comm : {&world(), &alone()}) {
      const Decomposition after = random.decomposition(columns, rows, comm->size(), false, false);
      const SolverState state =
          Checkpoint(*comm, folder / "c.h5", positions_on(after), after, plate())
              .read(4)
              .value_or(state_on({}));
      EXPECT_TRUE(is_that_state(state));
      EXPECT_EQ(state.fields.at("p").tile(), after.tile(comm->rank()));
      EXPECT_EQ(state.fields.at("p").halo(), 4);
    }
  }
}

TEST(CheckpointUpgrade, FillsInWhatFormat1LacksAndKeepsWhatItHas) {
  CheckpointHeader old;
  old.fingerprint = {{"grid.geometry", "axisymmetric"}};
  old.numbers = {{"curvature", 0.5}};
  const JobRecord reader{"run a.toml", "[grid]", {1e-6, 0.0}, "/a.out.h5", 7};
  const CheckpointHeader header = upgraded_from_format_1(old, reader);
  EXPECT_EQ(header.fingerprint.at("grid.geometry"), "axisymmetric");
  EXPECT_EQ(header.fingerprint.at("equation.face_mean"), "harmonic");
  EXPECT_EQ(header.numbers.at("curvature"), 0.5);
  EXPECT_EQ(header.numbers.at("largest_r"), 0.0);
  EXPECT_EQ(header.job.command, reader.command);
  EXPECT_TRUE(reader.tolerances.imply(header.job.tolerances));
  EXPECT_EQ(header.job.output, "");
}

class SavedCheckpoint : public ::testing::Test {
 protected:
  SavedCheckpoint() { of(plate()).write(state_on(whole_.box()), Writing::parallel); }

  Checkpoint of(const Fingerprint& problem) const {
    return {alone(), path_, positions_on(whole_), whole_, problem};
  }
  // Why the file is refused, which must leave it as it was.
  std::string reason(const Fingerprint& problem) const {
    const std::string before = contents(path_);
    std::string message = refusal([&] { of(problem).read(1); });
    EXPECT_THAT(message, HasSubstr(path_.string()));
    EXPECT_EQ(contents(path_), before);
    return message;
  }

  testing::ScratchFolder folder_{alone()};
  std::filesystem::path path_ = folder_ / "c.h5";
  Decomposition whole_{Partition::even(columns, 1, false), Partition::even(rows, 1, false)};
};

TEST_F(SavedCheckpoint, OfAnotherProblemIsRefusedWithWhatDiffers) {
  Fingerprint other = plate();
  other["equation.source"] = "x+y";
  other["solver.omega"] = "1.5";
  EXPECT_THAT(reason(other), HasSubstr("different problem: equation.source was x*y and is now x+y; "
                                       "solver.omega was absent and is now 1.5."));
}

TEST_F(SavedCheckpoint, IsRemovedOnlyByARunOfItsOwnProblemThatGotAsFar) {
  const std::int64_t saved = state_on({}).iterations;
  of({{"grid.cells", "[2, 2]"}}).remove_up_to(saved);
  of(plate()).remove_up_to(saved - 1);
  EXPECT_TRUE(exists(path_));
  of(plate()).remove_up_to(saved);
  EXPECT_FALSE(exists(path_));
  EXPECT_FALSE(of(plate()).read(1).has_value());
}

TEST_F(SavedCheckpoint, GivesWayToALaterStateOfItsProblemButNotToAnEarlierOne) {
  SolverState state = state_on(whole_.box());
  const std::int64_t saved = state.iterations;
  const auto left_after_writing = [&](std::int64_t iterations) {
    state.iterations = iterations;
    of(plate()).write(state, Writing::parallel);
    return of(plate()).read(1).value_or(SolverState{}).iterations;
  };
  EXPECT_EQ(left_after_writing(saved - 1), saved);
  EXPECT_EQ(left_after_writing(saved + 1), saved + 1);
}

TEST_F(SavedCheckpoint, IsNotReplacedByAnotherProblemsWhichFindsItsOwn) {
  const std::string before = contents(path_);
  const Checkpoint other = of({{"grid.cells", "[13, 9]"}});
  SolverState state = state_on(whole_.box());
  const std::filesystem::path beside = other.write(state, Writing::parallel);
  EXPECT_EQ(contents(path_), before);
  EXPECT_EQ(of(plate()).file(), path_);

  of(plate()).remove_up_to(state.iterations);
  ++state.iterations;
  EXPECT_EQ(other.write(state, Writing::parallel), beside);
  EXPECT_THAT(folder_.listing(), ::testing::ElementsAre(beside.filename()));
  EXPECT_EQ(other.read(1).value_or(SolverState{}).iterations, state.iterations);
  other.remove_up_to(state.iterations);
  EXPECT_THAT(folder_.listing(), ::testing::IsEmpty());
}

TEST_F(SavedCheckpoint, NeverReplacesAFileThatItCannotRead) {
  testing::save(path_, "perhaps a later format");
  of(plate()).write(state_on(whole_.box()), Writing::parallel);
  EXPECT_EQ(contents(path_), "perhaps a later format");
  EXPECT_TRUE(is_that_state(of(plate()).read(1).value_or(SolverState{})));
}

TEST_F(SavedCheckpoint, OfANewerFormatIsRefused) {
  {
    const hdf5::File file = hdf5::open_to_write(path_);
    H5Adelete(file.get(), "format_version");
    hdf5::write_number(file.get(), "format_version", std::int64_t{3});
  }
  EXPECT_THAT(reason(plate()), HasSubstr("newer format 3"));
}

TEST_F(SavedCheckpoint, CutShortIsRefused) {
  resize_file(path_, file_size(path_) / 2);
  EXPECT_THAT(reason(plate()), HasSubstr("damaged"));
}

TEST_F(SavedCheckpoint, ReplacedByAnotherFileIsRefused) {
  testing::save(path_, hdf5::image_of(hdf5::create_in_memory()));
  EXPECT_THAT(reason(plate()), HasSubstr("not a halolab checkpoint"));
}

// Some bytes are padding, and a change there is harmless.
TEST_F(SavedCheckpoint, WithAnyBitFlippedIsRefusedOrStillRight) {
  if (world().size() > 1) GTEST_SKIP() << "one rank is enough";
  const std::string intact = contents(path_);
  testing::Random random(21);
  int refused = 0;
  for (int trial = 0; trial < 400; ++trial) {
    std::string damaged = intact;
    char& byte = damaged[random.between(0, static_cast<int>(intact.size()) - 1)];
    byte = static_cast<char>(byte ^ (1 << random.between(0, 7)));
    testing::save(path_, damaged);
    try {
      EXPECT_TRUE(is_that_state(of(plate()).read(1).value_or(SolverState{})));
    } catch (const SharedError& error) {
      EXPECT_THAT(error.what(), HasSubstr("cannot restart"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace halolab::io
