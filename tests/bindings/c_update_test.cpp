#include "bindings/c_interface.hpp"
#include "support/kokkos_events.hpp"

namespace halolab::testing {
namespace {

// A solver whose k moves along with the steps.
class CUpdate : public CInterface {
 protected:
  void start(halolab_input* input) {
    const double cells[]{384, 320};
    succeeds(halolab_set_list(input, "grid.cells", cells, 2));
    succeeds(halolab_input_tile(input, &tile_));
    set_k(input, 0);
    succeeds(halolab_solver_create(input, &solver_));
    succeeds(halolab_input_create_alone(&changes_));
  }
  ~CUpdate() override { succeeds(halolab_input_destroy(changes_)); }

  void set_k(halolab_input* input, int step) const {
    const Values k(tile_, [&](int i, int j) {
      return std::hypot(i - 150 - 5 * step, j - 150) < 60 ? 1e-3 : 1.0;
    });
    succeeds(halolab_set_array(input, "equation.coefficient", &k.array));
  }
  int update(int step) const {
    set_k(changes_, step);
    return halolab_solver_update(solver_, changes_);
  }
  std::vector<double> answer_of(halolab_solver* solver) const {
    const Values f(tile_, source);
    const Values u(tile_, zero);
    succeeds(halolab_solve(solver, &f.array, nullptr, &u.array));
    return u.cells;
  }

  halolab_input* changes_ = nullptr;
};

TEST_F(CUpdate, TakesNoLargeArrayFromTheSecondOn) {
  start(input_);
  succeeds(update(1));
  for (const int step : {2, 3}) {
    const KokkosEvents events;
    succeeds(update(step));
    EXPECT_LT(KokkosEvents::total(events.allocated), 8 * tile_.nx * tile_.ny)
        << ::testing::PrintToString(events.allocated);
  }
  set_k(input_, 3);
  halolab_solver* fresh = nullptr;
  succeeds(halolab_solver_create(input_, &fresh));
  EXPECT_TRUE(answer_of(solver_) == answer_of(fresh));
  succeeds(halolab_solver_destroy(fresh));
}

TEST_F(CUpdate, ThatRunsOutOfMemoryLeavesTheKeys) {
  halolab_input* alone = nullptr;
  succeeds(halolab_input_create_alone(&alone));
  start(alone);
  const std::vector<double> before = answer_of(solver_);
  {
    KokkosEvents events;
    events.fail_after = "halolab::field::coupling";
    EXPECT_EQ(update(1), HALOLAB_FAILURE);
  }
  EXPECT_TRUE(answer_of(solver_) == before);
  succeeds(halolab_input_destroy(alone));
}

}  // namespace
}  // namespace halolab::testing
