#include "halolab/io/checkpoint_header.hpp"

#include <fmt/format.h>

#include <bit>
#include <utility>

#include "halolab/error.hpp"
#include "halolab/io/hdf5_attributes.hpp"
#include "halolab/io/hdf5_data.hpp"
#include "halolab/io/history.hpp"
#include "halolab/io/sibling.hpp"

namespace halolab::io {
namespace {

constexpr std::int64_t checkpoint_format_version = 2;

std::uint64_t bits(double value) { return std::bit_cast<std::uint64_t>(value); }

// The header's checksum is that of these two texts, so that it is the same on any machine.
std::string solve_text(const CheckpointHeader& header) {
  std::string text = text_of(header.fingerprint) + fmt::format("{}\n", header.iterations);
  for (const Check& check : header.history) {
    text += fmt::format("{} {} {} {}\n", check.iteration, bits(check.residual), check.i, check.j);
  }
  for (const auto& [key, value] : header.numbers) text += fmt::format("{}={}\n", key, bits(value));
  for (const auto& [key, value] : header.field_checksums)
    text += fmt::format("{}={}\n", key, value);
  return text;
}

std::string job_text(const JobRecord& job) {
  return fmt::format("{}\n{}\n{} {}\n{} {}\n", job.command, job.input,
                     bits(job.tolerances.relative), bits(job.tolerances.absolute), job.output,
                     job.output_written);
}

void require_checksum_of(const std::string& text, const hdf5::File& file) {
  if (hash_of(text) != hdf5::read_number<std::uint64_t>(file.get(), "header_checksum")) {
    throw Error(Fault::input, "it is damaged: its header does not match its checksum");
  }
}

// A map is a group with a small dataset for each entry.
template <class T>
void write_map(const hdf5::File& file, const std::string& name,
               const std::map<std::string, T>& entries) {
  const hdf5::Group group = hdf5::create_group(file.get(), name);
  for (const auto& [key, value] : entries) {
    if constexpr (std::is_same_v<T, std::string>) {
      hdf5::write_array(group.get(), key, value);
    } else {
      hdf5::write_array(group.get(), key, std::vector{value});
    }
  }
}

template <class T>
std::map<std::string, T> read_map(const hdf5::File& file, const std::string& name) {
  std::map<std::string, T> entries;
  const std::string prefix = name + "/";
  for (const std::string& key : hdf5::members(file.get(), name)) {
    if constexpr (std::is_same_v<T, std::string>) {
      entries[key] = hdf5::read_array<std::string>(file.get(), prefix + key);
    } else {
      const auto values = hdf5::read_array<std::vector<T>>(file.get(), prefix + key);
      if (!values.empty()) entries[key] = values.front();
    }
  }
  return entries;
}

void write_job(const hdf5::File& file, const JobRecord& job) {
  write_map<std::string>(file, "job",
                         {{"command", job.command}, {"input", job.input}, {"output", job.output}});
  write_map<double>(file, "tolerances",
                    {{"relative", job.tolerances.relative}, {"absolute", job.tolerances.absolute}});
  hdf5::write_number(file.get(), "output_written", job.output_written);
}

JobRecord read_job(const hdf5::File& file) {
  auto texts = read_map<std::string>(file, "job");
  auto tolerances = read_map<double>(file, "tolerances");
  return {texts["command"],
          texts["input"],
          {tolerances["relative"], tolerances["absolute"]},
          texts["output"],
          hdf5::read_number<std::int64_t>(file.get(), "output_written")};
}

std::int64_t known_format_of(const hdf5::File& file) {
  if (hdf5::has_attribute(file.get(), "format_version")) {
    const auto version = hdf5::read_number<std::int64_t>(file.get(), "format_version");
    if (version > checkpoint_format_version) {
      throw Error(Fault::input,
                  fmt::format("it has the newer format {}, and this halolab reads format {}",
                              version, checkpoint_format_version));
    }
    if (hdf5::has_attribute(file.get(), "header_checksum")) return version;
  }
  throw Error(Fault::input, "it is not a halolab checkpoint");
}

}  // namespace

std::string text_of(const Fingerprint& fingerprint) {
  std::string lines;
  for (const auto& [part, text] : fingerprint) lines += fmt::format("{}={}\n", part, text);
  return lines;
}

void write_header(const hdf5::File& file, const CheckpointHeader& header) {
  hdf5::write_number(file.get(), "format_version", checkpoint_format_version);
  hdf5::write_text(file.get(), "halolab_version", HALOLAB_VERSION);
  hdf5::write_number(file.get(), "iterations", header.iterations);
  hdf5::write_number(file.get(), "header_checksum",
                     hash_of(solve_text(header) + job_text(header.job)));
  write_map(file, "problem", header.fingerprint);
  write_map(file, "numbers", header.numbers);
  write_map(file, "checksums", header.field_checksums);
  write_job(file, header.job);
  write_history(file, header.history);
}

CheckpointHeader read_header(const hdf5::File& file, const JobRecord& reader) {
  const std::int64_t version = known_format_of(file);
  CheckpointHeader header{
      .fingerprint = read_map<std::string>(file, "problem"),
      .iterations = hdf5::read_number<std::int64_t>(file.get(), "iterations"),
      .history = read_history(file),
      .numbers = read_map<double>(file, "numbers"),
      .field_checksums = read_map<std::uint64_t>(file, "checksums"),
      .job = {},
  };
  if (version == 1) {
    require_checksum_of(solve_text(header), file);
    return upgraded_from_format_1(std::move(header), reader);
  }
  header.job = read_job(file);
  require_checksum_of(solve_text(header) + job_text(header.job), file);
  return header;
}

}  // namespace halolab::io
