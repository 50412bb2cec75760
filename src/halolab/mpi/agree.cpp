#include "halolab/mpi/agree.hpp"

#include <exception>
#include <new>
#include <optional>

#include "halolab/error.hpp"

namespace halolab::mpi {

void agree(const Communicator& comm, const std::function<void()>& work) {
  std::optional<Error> mine;
  try {
    work();
  } catch (const Error& error) {
    mine = error;
  } catch (const std::bad_alloc&) {
    mine = Error(Fault::system, "out of memory");
  } catch (const std::exception& error) {
    mine = Error(Fault::system, error.what());
  }
  const Failing failing(mine);
  const int speaker = comm.reduced(mine ? comm.rank() : comm.size(), MPI_MIN);
  if (speaker == comm.size()) return;

  int fault = mine ? static_cast<int>(mine->fault()) : 0;
  std::string message = mine ? mine->what() : "";
  comm.broadcast(&fault, 1, MPI_INT, speaker);
  comm.broadcast(message, speaker);
  throw SharedError(static_cast<Fault>(fault), message);
}

void on_root(const Communicator& comm, const std::function<void()>& work) {
  agree(comm, [&] {
    if (comm.is_root()) work();
  });
}

std::string root_text(const Communicator& comm, const std::function<std::string()>& find) {
  std::string text;
  on_root(comm, [&] { text = find(); });
  comm.broadcast(text);
  return text;
}

}  // namespace halolab::mpi
