#pragma once

#include "halolab/input/entry.hpp"

// From the tables of an input, whose keys are known and whose defaults are filled in, to a Config.
namespace halolab {

// Works out the [constants] table, whose entries may use each other in any order. `constants` must
// be the ones that the entry reads numbers with.
void read_constants(const Entry& table, Constants& constants);

// A misspelt --set constants.NAME or data.NAME would otherwise define a name that changes nothing.
// `in_file` are the names that the table had before any --set.
void refuse_idle_names(const Entry& root, std::string_view table,
                       const std::vector<std::string>& in_file);

// Reads [grid], [data], [equation], [boundary], [regions] and [points]. `config` comes with its
// file and its constants.
void read_problem(const Entry& root, const PositionReader& read_positions, Config& config);
void read_grid(const Entry& table, const PositionReader& read_positions, Config& config);
// For a config that has its grid and the types of its sides.
void enforce_geometry(const Entry& root, const Config& config);

// Reads the other tables, which say how the problem is solved and saved.
void read_run(const Entry& root, Config& config);
ExchangeConfig read_exchange(const Entry& table);

// Reads [workload], if it is there, after all the others.
void read_workload(const Entry& root, Config& config);

inline constexpr std::int64_t most_iterations = 1'000'000'000'000'000;

// These read the kinds of value that several tables have.
int read_count(const Entry& entry);
std::filesystem::path read_path(const Entry& entry);
// `keys` are those that the table may have.
StoredArray read_stored_array(const Entry& table, const std::vector<std::string>& keys,
                              const Config& config);
// The config must have its file, its constants and its data.
FieldInput read_field(const Entry& entry, const Config& config);

}  // namespace halolab
