#include "command_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "halolab/input/spelling.hpp"
#include "job/about.hpp"

namespace halolab::app {
namespace {

struct Command {
  const char* name;
  const char* summary;
  Action (*define)(CLI::App&);
  Needs needs = Needs::mpi;
};

const std::vector<Command> commands{
    {"run", "Solve an input and write HDF5", define_run},
    {"bench", "Time exchanges, datatypes, reductions, scatters or memory", define_bench},
    {"check-mpi", "Test whether this MPI library gives right answers", define_check_mpi},
    {"compare", "Time the exchange modes side by side", define_compare},
    {"plan", "Predict tiles, messages, memory and deadlocks", define_plan, Needs::nothing},
};

Request printing(const std::string& text) {
  const Action print = [text](Job& job) {
    job.print(trimmed(text));
    return Exit::done;
  };
  return {"", print, Needs::nothing, {}, {}};
}

// It starts MPI, so that the ranks end together and after the message.
Request refusing(const std::string& message) {
  const Action refuse = [message](Job&) -> Exit { throw SharedError(Fault::input, message); };
  return {"", refuse, Needs::mpi, {}, {}};
}

// CLI11 would take the flag after a forgotten FILE for its name.
void add_file_option(CLI::App& command, const char* flag, std::string& file, const char* help) {
  command.add_option(flag, file, help)->type_name("FILE")->check([](const std::string& given) {
    return given.starts_with("--") ? "needs a FILE before " + in_quotes(given) : std::string();
  });
}

void add_patience_flags(CLI::App& command, Patience& patience) {
  const auto add = [&](const char* flag, const char* variable, double& seconds, const char* help) {
    command.add_option(flag, seconds, help)
        ->type_name("SECONDS")
        ->envname(variable)
        ->capture_default_str()
        ->check(number_within(0.1, INFINITY,
                              fmt::format("it and {} must be seconds, 0.1 or more", variable)));
  };
  add("--stall-warning", "HALOLAB_STALL_WARNING", patience.stall_warning,
      "Warn of one call that lasts this long");
  add("--grace-time", "HALOLAB_GRACE_TIME", patience.grace_time,
      "The time to stop after SIGTERM, or to leave MPI_Finalize");
}

// As people write one: 010 is ten, and 1e3 a thousand. Any other text gives NaN.
double number_in(std::string_view text) {
  double number = 0;
  return CLI::detail::lexical_cast(std::string(text), number) ? number : NAN;
}

// A number with any unit, in which K, KB and KiB all stand for 1024.
double bytes_in(std::string_view text) {
  std::string rest = normalised(text);
  if (rest.ends_with('b')) rest.pop_back();
  double factor = 1;
  for (const std::string prefix : {"k", "m", "g", "t", "p"}) {
    factor *= 1024;
    for (const std::string& unit : {prefix, prefix + "i"}) {
      if (rest.ends_with(unit))
        return factor * number_in(trimmed(rest.substr(0, rest.size() - unit.size())));
    }
  }
  return number_in(trimmed(rest));
}

// It leaves plain digits, which CLI11 cannot misread.
CLI::Validator whole_within(double (*read)(std::string_view), double least, double most,
                            const std::string& requirement) {
  const auto transform = [=](std::string& text) {
    const double number = read(text);
    if (!(number >= least && number <= most) || number != std::floor(number))
      return fmt::format("{}, not {}", requirement, in_quotes(text));
    text = std::to_string(static_cast<std::int64_t>(number));
    return std::string();
  };
  return {transform, ""};
}

// CLI11 would complain first of what is missing, and a misspelt word is the likelier cause.
std::string explain_mistake(const CLI::App& program, const CLI::ParseError& error) {
  const auto chosen = program.get_subcommands();
  const CLI::App& parser = chosen.empty() ? program : *chosen.front();
  std::vector<std::string> known;
  for (const CLI::App* command : parser.get_subcommands({})) known.push_back(command->get_name());
  for (const CLI::Option* option : parser.get_options()) known.push_back(option->get_name());

  std::string message = error.what();
  if (const auto extra = program.remaining(true); !extra.empty()) {
    message = fmt::format("unexpected {}", in_quotes(extra.front()));
    if (closest(extra.front(), known)) message += "; " + suggestion(extra.front(), known);
  }
  return fmt::format("{}\nSee: halolab {}--help", message,
                     chosen.empty() ? "" : parser.get_name() + " ");
}

}  // namespace

void add_input_flags(CLI::App& command, InputFlags& flags) {
  command.add_option("INPUT", flags.file, "The problem, in TOML")->required()->type_name("");
  add_repeatable(command, "--set", flags.overrides, "KEY=VALUE",
                 "Override a key, as in solver.method=jacobi");
}

void add_trace_flags(CLI::App& command, TraceFlags& flags) {
  add_file_option(command, "--trace", flags.file, "Write each rank's timeline, for Perfetto");
  add_repeatable(command, "--delay", flags.delays, "RANK:SECONDS",
                 "Make a rank late to every exchange");
  command
      .add_option("--latency", flags.latency,
                  "Simulate a network: every halo message takes this long")
      ->type_name("SECONDS")
      ->check(number_within(0, 1, "must be seconds from 0 to 1, as in 50e-6"));
  add_eager_limit_flag(command, flags.eager_limit,
                       "Buffer sends up to this size and no others, as in 65536 or 64KiB");
}

void add_eager_limit_flag(CLI::App& command, std::optional<std::int64_t>& bytes,
                          const std::string& help) {
  command.add_option("--eager-limit", bytes, help)
      ->type_name("BYTES")
      ->transform(whole_within(bytes_in, 0, 0x1p50,
                               "must be whole bytes from 0 to 1PiB, as in 65536 or 64KiB"));
}

CLI::Validator number_within(double least, double most, const std::string& requirement) {
  const auto check = [=](const std::string& text) {
    const double number = number_in(text);
    const bool fits = number >= least && number <= most;
    return fits ? std::string() : fmt::format("{}, not {}", requirement, in_quotes(text));
  };
  return {check, ""};
}

CLI::Validator whole_number(int least, int most) {
  const std::string range = fmt::format("{} to {}", least, most);
  return whole_within(number_in, least, most, "must be a whole number from " + range)
      .description(range);
}

Request parse_command_line(std::span<char*> arguments) {
  Request request;
  CLI::App program("Halo exchange and a 2-D Poisson solver, on MPI and Kokkos", "halolab");
  program.set_version_flag("--version", version_text(), "Name the libraries and compiler flags");
  program.footer("Kokkos's own --kokkos-* flags pass through.");
  program.require_subcommand(1);
  for (const Command& command : commands) {
    CLI::App& parser = *program.add_subcommand(command.name, command.summary);
    const Action action = command.define(parser);
    add_file_option(parser, "--json", request.flags.json, "Write a report; - is standard output");
    parser.add_flag("--quiet", request.flags.quiet, "Print only warnings and errors");
    if (command.needs == Needs::mpi) add_patience_flags(parser, request.patience);
    parser.preparse_callback([&request, &command, action](std::size_t) {
      request.command = command.name;
      request.action = action;
      request.needs = command.needs;
    });
  }

  std::vector<std::string> own;
  for (const std::string argument : arguments) {
    (argument.starts_with("--kokkos-") ? request.kokkos_flags : own).push_back(argument);
  }
  std::reverse(own.begin(), own.end());  // as CLI11 wants them
  try {
    program.parse(own);
  } catch (const CLI::CallForVersion& version) {
    return printing(version.what());
  } catch (const CLI::CallForHelp&) {
    return printing(program.help());
  } catch (const CLI::ParseError& error) {
    return refusing(explain_mistake(program, error));
  }
  return request;
}

}  // namespace halolab::app
