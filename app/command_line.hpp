#pragma once

#include <span>
#include <string>
#include <vector>

#include "job/command.hpp"
#include "job/hang_watch.hpp"

namespace halolab::app {

enum class Needs { mpi, nothing };

// What a command line asks for. Help, the version and a mistake are actions like any other.
struct Request {
  std::string command;
  Action action;
  Needs needs = Needs::mpi;
  CommonFlags flags;
  std::vector<std::string> kokkos_flags;
  Patience patience{};
};

Request parse_command_line(std::span<char*> arguments);

}  // namespace halolab::app
