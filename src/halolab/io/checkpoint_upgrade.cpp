#include "halolab/io/checkpoint_header.hpp"

namespace halolab::io {

CheckpointHeader upgraded_from_format_1(CheckpointHeader header, const JobRecord& reader) {
  // It leaves out these parts of a problem where they have their defaults.
  header.fingerprint.insert({{"grid.geometry", "planar"},
                             {"equation.face_mean", "harmonic"},
                             {"equation.coefficient_y", "equation.coefficient"},
                             {"equation.reaction", "0"},
                             {"regions", "none"},
                             {"points", "none"}});
  // It does not say which job wrote it, so it counts as the reader's, with no claim on any output.
  header.job = {.command = reader.command, .tolerances = reader.tolerances};
  // It may lack these numbers of the Krylov methods. Without a curvature, flexible CG drops the
  // saved direction, which belonged to other coarse levels, and goes on from u.
  header.numbers.insert({{"curvature", 0.0}, {"largest_r", 0.0}});
  return header;
}

}  // namespace halolab::io
