#pragma once

#include <functional>
#include <optional>
#include <string>

#include "halolab/session/allowed_values.hpp"
#include "halolab/solver/solver.hpp"

// What is a problem, and what is refused. The input file, C++ and C only read values and name
// places. All of this is collective, and throws SharedError.
namespace halolab {

struct Problem {
  Box tile{};
  Equation equation{};
  UnusedCells unused{};
  Forcing forcing{};
  Field source{};
  Field u{};  // without one, it is zero, and takes no memory until the fields of k have gone
  Guess guess = Guess::zero;

  // A NaN may stand in a hole, as it does in an answer.
  Allowed allowed_in_guess() const {
    return unused.holes ? Allowed::finite_or_nan : Allowed::finite;
  }
};

// A value that is refused, before it is given the name that its user knows.
struct Refusal {
  enum class Of {
    coefficient,
    coefficient_y,
    face_coefficient_x,
    face_coefficient_y,
    reaction,
    region,
    held,
    part,
    alpha,
    wall_value
  };

  Of term;
  std::string fault;
  int number = 0;  // of its region or part, from 1
  std::optional<CellValue> cell{};
  std::optional<Side> side{};  // on which the cell's face lies
};

inline Refusal::Of face_coefficient_of(Along along) {
  return along == Along::x ? Refusal::Of::face_coefficient_x : Refusal::Of::face_coefficient_y;
}

// Gives the whole message. It is called on the ranks that have the fault.
using Blame = std::function<std::string(const Refusal&)>;

// The left-hand side as its user states it. Only what the outline has is asked for.
class EquationReader {
 public:
  virtual ~EquationReader() = default;

  virtual Outline outline() const = 0;
  // Gives the equation its region, regions and held_at.
  virtual void read_regions(int halo, Equation& equation) = 0;
  // Refuses what copy_allowed() would. A reader that checks as it reads saves a pass over memory.
  virtual Field read_coefficient(Refusal::Of term, int halo, Allowed allowed,
                                 const UnusedCells& unused) const = 0;
  // On the tile's faces_of() that direction, without a halo, and unchecked.
  virtual Field read_face_coefficient(Along along) const = 0;
  // Gives the equation its faces, with any alphas, and its parts.
  virtual void read_faces(const PerEdge<CellSet>& closed, Equation& equation) const = 0;
};

// It has no forcing, source or guess yet. It is surveyed if these options may ask for that.
Problem validated_problem(const mpi::Communicator& comm, const Distribution& distribution,
                          const SolverOptions& options, EquationReader& reader, const Blame& blame);

// This one is not collective, and is for use within mpi::agree. It shares out the points, and puts
// 0 on a closed face whose value is not finite.
void validate_forcing(const Problem& problem, Forcing& forcing, const Blame& blame);

}  // namespace halolab
