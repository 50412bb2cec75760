#pragma once

#include "halolab/io/checkpoint_header.hpp"

namespace halolab::io {

// Fills in what a checkpoint of format 1 lacks, so that no other code need know of that format.
CheckpointHeader upgraded_from_format_1(CheckpointHeader header, const JobRecord& reader);

}  // namespace halolab::io
