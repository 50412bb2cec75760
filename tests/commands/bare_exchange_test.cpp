#include <gtest/gtest.h>

#include "compare/compare.hpp"
#include "halolab/exchange/field_exchanger.hpp"
#include "support/quiet_run.hpp"

namespace halolab::app {
namespace {

struct BareExchanges {
  int count = 0;
  bool were_delayed = false;
  bool read_clocks = false;
};

// It exchanges only when `compare` asks for a bare exchange.
class IdleTrial final : public Trial {
 public:
  IdleTrial(const Distribution& distribution, BareExchanges& seen)
      : seen_(seen),
        delay_(distribution.exchange.delay),
        field_(make_field("idle", distribution.decomposition.tile(testing::world().rank()), 1)),
        exchanger_(testing::world(), distribution.decomposition, 1, Ghosts::without_corners,
                   distribution.exchange) {}

  void iterate(const std::function<bool()>&) override {}
  Ending ending() override { return {}; }
  void exchange() override {
    exchanger_.exchange(field_);
    ++seen_.count;
    seen_.were_delayed |= delay_ > 0;
    seen_.read_clocks |= testing::world().timeline().on();
  }

 private:
  BareExchanges& seen_;
  double delay_;
  Field field_;
  FieldExchanger exchanger_;
};

Sample sample_of_idle_trial(Mode mode, double delay, BareExchanges& seen) {
  mpi::Communicator& comm = testing::quiet_job().comm();
  comm.set_waiting(mpi::Waiting::poll);
  const Decomposition tiles{Partition::even(24, comm.size(), true), Partition::even(4, 1, false)};
  const TiledInput input{{tiles, 1, {.delay = delay}}, [&seen](const Distribution& distribution) {
                           return std::make_unique<IdleTrial>(distribution, seen);
                         }};
  return take_sample(comm, input, {mode, tiles}, 0.05, nullptr);
}

TEST(BareExchange, HasNoDelayAndNoClocksAndIsNotCountedWithTheOthers) {
  BareExchanges seen;
  const double delay = testing::world().is_root() ? 0.01 : 0.0;
  const Sample sample = sample_of_idle_trial(Mode::nonblocking, delay, seen);
  EXPECT_GT(seen.count, 1);
  EXPECT_FALSE(seen.were_delayed);
  EXPECT_FALSE(seen.read_clocks);
  EXPECT_GT(sample.bare_exchange, 0);
  EXPECT_EQ(sample.exchanges, 0);
}

TEST(BareExchange, ReportsItsDeadlock) {
  BareExchanges seen;
  EXPECT_EQ(sample_of_idle_trial(Mode::ssend, 0, seen).deadlock.empty(),
            testing::world().size() == 1);
}

}  // namespace
}  // namespace halolab::app
