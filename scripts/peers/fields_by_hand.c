// The halo exchange of many fields, as a careful user writes it by hand, in several ways that take
// turns on the same arrays. It has nothing of halolab's. All ranks must be on one node.
//
// Usage: fields_by_hand NX NY PX PY PERIODIC_X PERIODIC_Y HALO NEEDS_CORNERS CELL_BYTES...
// with one CELL_BYTES for each field. It prints JSON: each way's median seconds, and the bytes that
// all ranks send.
#include <mpi.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Opposite directions differ in their lowest bit.
enum { directions = 8, line_bytes = 64, turns = 31 };
static const int steps[directions][2] = {{-1, 0},  {1, 0}, {0, -1}, {0, 1},
                                         {-1, -1}, {1, 1}, {1, -1}, {-1, 1}};

// Pairs are x and then y.
static struct {
  int cells[2], tiles[2], periodic[2], place[2], first[2], size[2];
  int halo, needs_corners, rank, fields;
  int* cell_bytes;
  char** data;
} tile;

typedef struct {
  int first[2], size[2];  // counted from the tile's first cell
} Patch;

typedef struct {
  int peer;  // MPI_PROC_NULL where nothing is exchanged
  int bytes;
  Patch rim, ghosts;
  char *out, *in;
  atomic_long *posted, *peer_posted;  // in shared memory
} Link;

typedef enum { by_sendrecv, by_nonblocking, by_shared_memory } Calls;

typedef struct {
  Calls calls;
  bool in_phases;
  Link links[directions];
  MPI_Win window;
  double seconds[turns];
} Way;

static void require(bool holds, const char* otherwise) {
  if (holds) return;
  fprintf(stderr, "fields_by_hand: %s\n", otherwise);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void* allocate(size_t bytes) {
  void* memory = aligned_alloc(line_bytes, (bytes / line_bytes + 1) * line_bytes);
  require(memory != NULL, "out of memory");
  return memory;
}

static ptrdiff_t pitch_of(int field) {
  return (ptrdiff_t)(tile.size[0] + 2 * tile.halo) * tile.cell_bytes[field];
}

static char* cell_at(int field, int i, int j) {
  return tile.data[field] + (j + tile.halo) * pitch_of(field) +
         (ptrdiff_t)(i + tile.halo) * tile.cell_bytes[field];
}

static int neighbour(int direction) {
  int place[2];
  for (int axis = 0; axis < 2; ++axis) {
    const int next = tile.place[axis] + steps[direction][axis];
    place[axis] = (next + tile.tiles[axis]) % tile.tiles[axis];
    if (next != place[axis] && !tile.periodic[axis]) return MPI_PROC_NULL;
  }
  return place[1] * tile.tiles[0] + place[0];
}

static bool is_remote(const Link* link) {
  return link->peer != MPI_PROC_NULL && link->peer != tile.rank;
}

// In phases, the rows take in the ghost columns, so that the corners need no messages.
static Link link_towards(int direction, bool in_phases) {
  const bool is_used = direction < 4 || (tile.needs_corners && !in_phases);
  Link link = {.peer = is_used ? neighbour(direction) : MPI_PROC_NULL};
  for (int axis = 0; axis < 2; ++axis) {
    const int step = steps[direction][axis];
    const int margin = in_phases && axis == 0 && step == 0 ? tile.halo : 0;
    const int before = neighbour(0) != MPI_PROC_NULL ? margin : 0;
    const int after = neighbour(1) != MPI_PROC_NULL ? margin : 0;
    link.rim.first[axis] = step > 0 ? tile.size[axis] - tile.halo : -before;
    link.ghosts.first[axis] = link.rim.first[axis] + step * tile.halo;
    link.rim.size[axis] = step != 0 ? tile.halo : before + tile.size[axis] + after;
    link.ghosts.size[axis] = link.rim.size[axis];
  }
  for (int field = 0; field < tile.fields && is_remote(&link); ++field)
    link.bytes += link.rim.size[0] * link.rim.size[1] * tile.cell_bytes[field];
  return link;
}

// Collective. In shared memory, each direction of each rank has a counter and then a box.
static void set_up(Way* way) {
  int room = 0;
  for (int direction = 0; direction < directions; ++direction) {
    Link* link = &way->links[direction];
    *link = link_towards(direction, way->in_phases);
    if (link->bytes > room) room = link->bytes;
    if (way->calls == by_shared_memory) continue;
    link->out = allocate(link->bytes);
    link->in = allocate(link->bytes);
  }
  if (way->calls != by_shared_memory) return;
  MPI_Allreduce(MPI_IN_PLACE, &room, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  const MPI_Aint stride = ((MPI_Aint)room / line_bytes + 2) * line_bytes;
  char* own = NULL;
  MPI_Win_allocate_shared(directions * stride, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &own,
                          &way->window);
  memset(own, 0, directions * stride);
  for (int direction = 0; direction < directions; ++direction) {
    Link* link = &way->links[direction];
    if (!is_remote(link)) continue;
    MPI_Aint bytes = 0;
    int unit = 0;
    char* theirs = NULL;
    MPI_Win_shared_query(way->window, link->peer, &bytes, &unit, &theirs);
    link->posted = (atomic_long*)(own + direction * stride);
    link->peer_posted = (atomic_long*)(theirs + (direction ^ 1) * stride);
    link->out = (char*)link->posted + line_bytes;
    link->in = (char*)link->peer_posted + line_bytes;
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

static inline void copy_rows(char* restrict to, ptrdiff_t to_pitch, const char* restrict from,
                             ptrdiff_t from_pitch, size_t bytes, int rows) {
  for (int j = 0; j < rows; ++j) memcpy(to + j * to_pitch, from + j * from_pitch, bytes);
}

// With a width that the compiler knows, a narrow column needs no calls of memcpy.
static void copy(char* to, ptrdiff_t to_pitch, const char* from, ptrdiff_t from_pitch, size_t bytes,
                 int rows) {
  if (bytes == 4) {
    copy_rows(to, to_pitch, from, from_pitch, 4, rows);
  } else if (bytes == 8) {
    copy_rows(to, to_pitch, from, from_pitch, 8, rows);
  } else if (bytes == 12) {
    copy_rows(to, to_pitch, from, from_pitch, 12, rows);
  } else if (bytes == 16) {
    copy_rows(to, to_pitch, from, from_pitch, 16, rows);
  } else if (bytes == 24) {
    copy_rows(to, to_pitch, from, from_pitch, 24, rows);
  } else {
    copy_rows(to, to_pitch, from, from_pitch, bytes, rows);
  }
}

// Field by field, so that opposite sides find each other's cache lines. A rank that is its own
// neighbour copies once, while it packs.
static void move_fields(const Link* links, int begin, int end, bool packs) {
  ptrdiff_t done[directions] = {0};
  for (int field = 0; field < tile.fields; ++field) {
    const ptrdiff_t pitch = pitch_of(field);
    for (int direction = begin; direction < end; ++direction) {
      const Link* link = &links[direction];
      if (link->peer == MPI_PROC_NULL) continue;
      const int rows = link->rim.size[1];
      const ptrdiff_t width = (ptrdiff_t)link->rim.size[0] * tile.cell_bytes[field];
      const int* ghost = is_remote(link) ? link->ghosts.first : links[direction ^ 1].ghosts.first;
      char* ghosts = cell_at(field, ghost[0], ghost[1]);
      const char* rim = cell_at(field, link->rim.first[0], link->rim.first[1]);
      if (!is_remote(link)) {
        if (packs) copy(ghosts, pitch, rim, pitch, width, rows);
      } else if (packs) {
        copy(link->out + done[direction], width, rim, pitch, width, rows);
      } else {
        copy(ghosts, pitch, link->in + done[direction], width, width, rows);
      }
      done[direction] += width * rows;
    }
  }
}

static void with_sendrecv(Link* links, int begin, int end) {
  move_fields(links, begin, end, true);
  for (int direction = begin; direction < end; ++direction) {
    const Link* to = &links[direction];
    const Link* from = &links[direction ^ 1];
    if (!is_remote(to) && !is_remote(from)) continue;
    MPI_Sendrecv(to->out, to->bytes, MPI_BYTE, to->peer, direction, from->in, from->bytes, MPI_BYTE,
                 from->peer, direction, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  move_fields(links, begin, end, false);
}

static void with_nonblocking(Link* links, int begin, int end) {
  MPI_Request requests[2 * directions];
  MPI_Status statuses[2 * directions];
  int count = 0;
  for (int direction = begin; direction < end; ++direction) {
    const Link* from = &links[direction];
    if (!is_remote(from)) continue;
    MPI_Irecv(from->in, from->bytes, MPI_BYTE, from->peer, direction ^ 1, MPI_COMM_WORLD,
              &requests[count++]);
  }
  move_fields(links, begin, end, true);
  for (int direction = begin; direction < end; ++direction) {
    const Link* to = &links[direction];
    if (!is_remote(to)) continue;
    MPI_Isend(to->out, to->bytes, MPI_BYTE, to->peer, direction, MPI_COMM_WORLD,
              &requests[count++]);
  }
  MPI_Waitall(count, requests, statuses);
  move_fields(links, begin, end, false);
}

// A rank next fills the box that it has just emptied, so nobody waits for an acknowledgement.
static void with_shared_memory(Link* links, int begin, int end) {
  move_fields(links, begin, end, true);
  for (Link* link = links + begin; link < links + end; ++link) {
    if (is_remote(link)) ++*link->posted;
  }
  for (Link* link = links + begin; link < links + end; ++link) {
    while (is_remote(link) && *link->peer_posted < *link->posted) continue;
  }
  move_fields(links, begin, end, false);
  for (Link* link = links + begin; link < links + end; ++link) {
    char* emptied = link->in;
    link->in = link->out;
    link->out = emptied;
  }
}

static void exchange(Way* way) {
  static void (*const by_calls[])(Link*, int, int) = {with_sendrecv, with_nonblocking,
                                                      with_shared_memory};
  if (way->in_phases) by_calls[way->calls](way->links, 0, 2);
  by_calls[way->calls](way->links, way->in_phases ? 2 : 0, directions);
}

// Sets the tile's own cells and spoils its ghosts, or checks those that a stencil would read.
static void visit_cells(bool checks) {
  for (int field = 0; field < tile.fields; ++field) {
    for (int j = -tile.halo; j < tile.size[1] + tile.halo; ++j) {
      for (int i = -tile.halo; i < tile.size[0] + tile.halo; ++i) {
        const int local[2] = {i, j};
        unsigned value = field;
        int sides_beyond = 0;
        bool is_beyond_wall = false;
        for (int axis = 0; axis < 2; ++axis) {
          const int global = tile.first[axis] + local[axis];
          const int wrapped = (global + tile.cells[axis]) % tile.cells[axis];
          value = (value + wrapped + 1) * 2654435761U;
          sides_beyond += local[axis] < 0 || local[axis] >= tile.size[axis];
          is_beyond_wall |= global != wrapped && !tile.periodic[axis];
        }
        const bool is_read = !is_beyond_wall && (sides_beyond < 2 || tile.needs_corners);
        for (int at = 0; at < tile.cell_bytes[field]; at += sizeof value, ++value) {
          const unsigned first_value = sides_beyond > 0 ? ~value : value;
          char* place = cell_at(field, i, j) + at;
          if (!checks) memcpy(place, &first_value, sizeof value);
          if (checks && is_read) require(memcmp(place, &value, sizeof value) == 0, "wrong cell");
        }
      }
    }
  }
}

// The ranks start together, and the slowest counts. The first few exchanges warm the caches.
static double take_turn(Way* way) {
  enum { untimed = 3, timed = 10 };
  for (int n = 0; n < untimed; ++n) exchange(way);
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int n = 0; n < timed; ++n) exchange(way);
  double seconds = (MPI_Wtime() - start) / timed;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

// The first tiles take the spare cells.
static void read_arguments(int count, char** words) {
  require(count > 8, "give NX NY PX PY PERIODIC_X PERIODIC_Y HALO NEEDS_CORNERS CELL_BYTES...");
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_rank(MPI_COMM_WORLD, &tile.rank);
  require(atoi(words[2]) * atoi(words[3]) == ranks, "PX times PY must be the ranks");
  tile.halo = atoi(words[6]);
  tile.needs_corners = atoi(words[7]);
  for (int axis = 0; axis < 2; ++axis) {
    const int cells = tile.cells[axis] = atoi(words[axis]);
    const int tiles = tile.tiles[axis] = atoi(words[2 + axis]);
    const int place = tile.place[axis] = axis == 0 ? tile.rank % tiles : tile.rank / tile.tiles[0];
    tile.periodic[axis] = atoi(words[4 + axis]);
    tile.size[axis] = cells / tiles + (place < cells % tiles);
    tile.first[axis] = place * (cells / tiles) + (place < cells % tiles ? place : cells % tiles);
    require(tile.halo > 0 && tile.halo <= tile.size[axis], "the halo must fit in a tile");
  }
  tile.fields = count - 8;
  tile.cell_bytes = allocate(tile.fields * sizeof(int));
  tile.data = allocate(tile.fields * sizeof(char*));
  for (int field = 0; field < tile.fields; ++field) {
    const int bytes = tile.cell_bytes[field] = atoi(words[8 + field]);
    require(bytes > 0 && bytes % 4 == 0, "a cell must have a multiple of 4 bytes");
    tile.data[field] = allocate(pitch_of(field) * (tile.size[1] + 2 * tile.halo));
  }
}

static int by_value(const void* one, const void* other) {
  const double difference = *(const double*)one - *(const double*)other;
  return (difference > 0) - (difference < 0);
}

static void report(Way* way, const char* before) {
  static const char* const names[] = {"sendrecv", "nonblocking", "shared"};
  long bytes = 0;
  for (int direction = 0; direction < directions; ++direction) bytes += way->links[direction].bytes;
  MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  qsort(way->seconds, turns, sizeof(double), by_value);
  if (tile.rank != 0) return;
  printf("%s\"%s %s\": {\"seconds\": %g, \"bytes\": %ld}", before, names[way->calls],
         way->in_phases ? "phases" : "messages", way->seconds[turns / 2], bytes);
}

int main(int argc, char** argv) {
  enum { count = 6 };
  static Way ways[count];
  MPI_Init(&argc, &argv);
  read_arguments(argc - 1, argv + 1);
  for (int n = 0; n < count; ++n) {
    ways[n] = (Way){.calls = (Calls)(n / 2), .in_phases = n % 2 == 1};
    set_up(&ways[n]);
    visit_cells(false);
    exchange(&ways[n]);
    visit_cells(true);
  }
  for (int turn = 0; turn < turns; ++turn) {
    for (int n = 0; n < count; ++n) ways[n].seconds[turn] = take_turn(&ways[n]);
  }
  for (int n = 0; n < count; ++n) {
    report(&ways[n], n == 0 ? "{" : ", ");
    if (ways[n].calls == by_shared_memory) MPI_Win_free(&ways[n].window);
  }
  if (tile.rank == 0) puts("}");
  MPI_Finalize();
}
