#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>

#include "job/exit.hpp"
#include "job/job.hpp"

namespace halolab::app {

// Runs on every rank once the command line is parsed. A SharedError that it throws is printed once.
// Any other exception is printed by its rank, which aborts the job.
using Action = std::function<Exit(Job&)>;

// A command is one folder with a function `Action define_NAME(CLI::App&)`, which adds the command's
// own flags, and one line in command_line.cpp.
Action define_run(CLI::App& command);
Action define_compare(CLI::App& command);
Action define_plan(CLI::App& command);
Action define_bench(CLI::App& command);
Action define_check_mpi(CLI::App& command);

// The flags must outlive the parsing: keep them in a shared_ptr that the Action captures.
void add_input_flags(CLI::App& command, InputFlags& flags);
void add_trace_flags(CLI::App& command, TraceFlags& flags);
void add_eager_limit_flag(CLI::App& command, std::optional<std::int64_t>& bytes,
                          const std::string& help);

// An option that may be given again and again, with one value each time.
template <class Values>
CLI::Option* add_repeatable(CLI::App& command, const char* flag, Values& values,
                            const char* type_name, const char* help) {
  return command.add_option(flag, values, help)->type_name(type_name)->allow_extra_args(false);
}

// For an option's `check`. CLI::Range would let NaN through.
CLI::Validator number_within(double least, double most, const std::string& requirement);
// For an option's `transform`. CLI11 by itself would read 016, as `seq -w` writes it, as 14.
CLI::Validator whole_number(int least, int most);

}  // namespace halolab::app
