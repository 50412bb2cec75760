#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "halolab/names.hpp"

namespace halolab {

// The built-in modes, in the order of their table in modes.cpp.
enum class Mode {
  blocking,
  ssend,
  chain,
  even_odd,
  sendrecv,
  irecv_send,
  nonblocking,
  overlap,
  persistent,
  neighbor,
  rma,
  shared,
};

std::vector<const char*> names(Mode);
std::vector<Mode> all_modes();

class Links;
class Schedule;
struct TransportSpec;

// MPI's sends and receives, one call for each step.
extern const TransportSpec point_to_point;

// A way to exchange halos: a name, the steps that a tile takes, and the transport that carries its
// messages. All else is worked out from those. Copies share one definition, and only they are
// equal.
class ModeSpec {
 public:
  using Steps = std::function<Schedule(const Links&)>;

  ModeSpec(Mode built_in = Mode::nonblocking);  // NOLINT(google-explicit-constructor)
  ModeSpec(std::string name, Steps steps, const TransportSpec& transport = point_to_point);

  Schedule schedule(const Links& links) const;
  // Of a tile with a neighbour on every side.
  const Schedule& inner_schedule() const;
  const TransportSpec& transport() const;
  // Whether a step lets the caller compute while the messages travel.
  bool overlaps() const;
  // Whether its steps serve the corners. If not, corners go in phases, and `schedule` adds
  // nonblocking calls for those that a dropped tile would have relayed.
  bool sends_corners() const;

  friend bool operator==(const ModeSpec&, const ModeSpec&) = default;

 private:
  friend std::string_view name(const ModeSpec& mode);
  friend bool is_safe(const ModeSpec& mode);
  struct Definition;
  std::shared_ptr<Definition> definition_;
};

std::string_view name(const ModeSpec& mode);

// In the order of `Mode`.
const std::vector<ModeSpec>& built_in_modes();

// Whether the mode completes on every decomposition without MPI buffering a message.
bool is_safe(const ModeSpec& mode);

// Whether the simulator plays both in the same way on every decomposition, as it does `nonblocking`
// and `persistent`.
bool simulate_alike(const ModeSpec& a, const ModeSpec& b);

}  // namespace halolab
