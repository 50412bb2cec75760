#include "halolab/input/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "halolab/error.hpp"
#include "halolab/input/document.hpp"
#include "halolab/input/keys.hpp"
#include "halolab/input/tables.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {
namespace {

// Stops just past the limit, so that a huge or endless file is refused at once.
std::string read_input(const std::filesystem::path& file) {
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> stream(std::fopen(file.c_str(), "rb"), close);
  std::string text(max_input_bytes + 1, '\0');
  if (stream) text.resize(std::fread(text.data(), 1, text.size(), stream.get()));
  if (!stream || std::ferror(stream.get()) != 0) {
    throw Error(Fault::input,
                fmt::format("cannot read the input {}: {}", file.string(), std::strerror(errno)));
  }
  return text;
}

// `kind` is the table's path among the input keys.
void refuse_unknown_keys(const Entry& table, const std::string& kind) {
  const std::vector<std::string> known = keys_inside(kind);
  if (known.empty()) return;
  if (!table.is_table()) {
    const bool is_side = kind.starts_with("boundary.") && known.front() == "type";
    table.expect(is_side ? R"(a table such as { type = "neumann", value = 0 })"
                 : kind.ends_with(any_name)
                     ? "a table with a name of your own, as in [" + kind + "]"
                     : "a table");
  }
  const bool has_names = known.front() == any_name;
  for (const std::string& key : table.keys()) {
    if (!has_names && std::find(known.begin(), known.end(), key) == known.end()) {
      table[key].refuse("unknown key; " + advice_on_key(kind, key));
    }
    refuse_unknown_keys(table[key],
                        (kind.empty() ? "" : kind + ".") + (has_names ? known.front() : key));
  }
}

void broadcast(const mpi::Communicator& comm, labels::Positions& positions) {
  std::array<int, 3> header{static_cast<int>(positions.values.size()),
                            positions.single_precision ? 1 : 0, positions.counts_downward ? 1 : 0};
  comm.broadcast(header.data(), header.size(), MPI_INT);
  positions.values.resize(header[0]);
  positions.single_precision = header[1] != 0;
  positions.counts_downward = header[2] != 0;
  comm.broadcast(positions.values.data(), header[0], MPI_DOUBLE);
}

}  // namespace

Config parse_config(std::string_view text, const std::filesystem::path& file,
                    const Overrides& overrides, const PositionReader& read_positions) {
  const std::string file_name = file.string();
  if (text.size() > max_input_bytes) {
    throw Error(Fault::input,
                file_name + ": an input can be at most 1 MiB; put data in HDF5 files");
  }
  toml::table document = parse_document(text, file_name);
  Config config;
  config.file = file;
  const Entry root(document, file_name, config.constants);
  const std::vector<std::string> constants_in_file = root["constants"].keys();
  const std::vector<std::string> data_in_file = root["data"].keys();
  for (const std::string& assignment : overrides) apply_override(document, assignment);

  refuse_unknown_keys(root, "");
  add_defaults(document);
  read_constants(root["constants"], config.constants);
  read_problem(root, read_positions, config);
  read_run(root, config);
  read_workload(root, config);
  refuse_idle_names(root, "constants", constants_in_file);
  refuse_idle_names(root, "data", data_in_file);
  config.resolved = to_text(document);
  return config;
}

Config load_config(const std::filesystem::path& file, const Overrides& overrides,
                   const PositionReader& read_positions) {
  return parse_config(read_input(file), file, overrides, read_positions);
}

Config load_config(const mpi::Communicator& comm, const std::filesystem::path& file,
                   const Overrides& overrides, const PositionReader& read_positions) {
  const std::string text = mpi::root_text(comm, [&] { return read_input(file); });
  Config config;
  std::array<labels::Positions, both_directions.size()> read;  // in the order that they are needed
  std::size_t next = 0;
  mpi::on_root(comm, [&] {
    config = parse_config(text, file, overrides, [&](const StoredArray& array) {
      return read.at(next++) = read_positions(array);
    });
  });
  for (labels::Positions& positions : read) broadcast(comm, positions);
  mpi::agree(comm, [&] {
    if (comm.rank() == 0) return;
    config =
        parse_config(text, file, overrides, [&](const StoredArray&) { return read.at(next++); });
  });
  return config;
}

}  // namespace halolab
