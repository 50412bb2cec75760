#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "halolab/io/checkpoint.hpp"
#include "halolab/io/hdf5_handle.hpp"

namespace halolab::io {

// All of a checkpoint but the cells of its fields, which `field_checksums` names.
struct CheckpointHeader {
  Fingerprint fingerprint;
  std::int64_t iterations = 0;
  std::vector<Check> history;
  std::map<std::string, double> numbers;
  std::map<std::string, std::uint64_t> field_checksums;
  JobRecord job;
};

std::string text_of(const Fingerprint& fingerprint);

void write_header(const hdf5::File& file, const CheckpointHeader& header);

// Throws unless the file is a checkpoint, in a known format, whose header matches its checksum.
// One in an older format is brought up to date for the job that reads it.
CheckpointHeader read_header(const hdf5::File& file, const JobRecord& reader);

// Fills in what a checkpoint of format 1 lacks, so that no other code need know of that format.
CheckpointHeader upgraded_from_format_1(CheckpointHeader header, const JobRecord& reader);

}  // namespace halolab::io
