/* halolab for C: Poisson solves and halo exchanges on arrays in the host's memory.
 *
 * A problem is described by the keys of an input file. Calls that create or destroy, and those that
 * say so, are collective. They take turns, whichever threads make them. */
#ifndef HALOLAB_HALOLAB_H
#define HALOLAB_HALOLAB_H

#include <mpi.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a call returns. These are also the program's exit codes. */
enum {
  HALOLAB_SUCCESS = 0,
  HALOLAB_FAILURE = 1, /* of memory or MPI */
  HALOLAB_BAD_INPUT = 2,
  HALOLAB_UNSOLVED = 3, /* not converged, or diverged */
  HALOLAB_INTERRUPTED = 75
};

/* Why this thread's last unsuccessful call was so. The text lasts until the next such call. */
const char* halolab_message(void);
const char* halolab_version(void);
/* What the MPI library that halolab uses says of itself. */
const char* halolab_mpi_version(void);

typedef struct halolab_input halolab_input;
typedef struct halolab_solver halolab_solver;
typedef struct halolab_exchange halolab_exchange;

/* ny rows of nx cells each. Cell (i, j) starts j * row_bytes + i * cell_bytes after `data`. */
typedef struct halolab_array {
  void* data;
  size_t cell_bytes;
  int nx;
  int ny;
  ptrdiff_t row_bytes; /* 0 if one row follows another without a gap */
} halolab_array;

/* A rank's cells: nx by ny, from cell (i, j) of the grid, whose centre is at
 * (x0 + (i + 0.5) * dx, y0 + (j + 0.5) * dy). Of graded cells, dx and dy are the means:
 * see halolab_input_edges. */
typedef struct halolab_tile {
  int i;
  int j;
  int nx;
  int ny;
  double x0;
  double y0;
  double dx;
  double dy;
} halolab_tile;

/* ---- Inputs. Making one starts Kokkos, unless the caller has. */

int halolab_input_create(MPI_Comm comm, halolab_input** input);
int halolab_input_create_fortran(MPI_Fint comm, halolab_input** input);
/* For this process alone. It needs no MPI, and starts none. */
int halolab_input_create_alone(halolab_input** input);
int halolab_input_destroy(halolab_input* input);

/* These copy their value. It is checked when a solver or an exchange is made. */
int halolab_set_number(halolab_input* input, const char* key, double number);
int halolab_set_text(halolab_input* input, const char* key, const char* text);
/* Such as grid.cells, the whole grid's x_edges, or a value for each of the tile's faces along a
 * side. */
int halolab_set_list(halolab_input* input, const char* key, const double* numbers, int count);
/* A list of expressions, such as {"0", "2*pi"} for grid.x. */
int halolab_set_texts(halolab_input* input, const char* key, const char* const* texts, int count);
/* A double for each cell of the tile, or for a face coefficient, each of its faces, as in
 * halolab_get_fluxes. A region's `where` may have a byte a cell instead. */
int halolab_set_array(halolab_input* input, const char* key, const halolab_array* array);

/* Collective. It follows from grid, decomposition, and which sides are periodic. */
int halolab_input_tile(const halolab_input* input, halolab_tile* tile);
/* Collective. The edges of that tile's cells: nx + 1 along x, and ny + 1 along y. */
int halolab_input_edges(const halolab_input* input, double* x, double* y);

/* ---- Solvers. One keeps what it needs of its input. */

int halolab_solver_create(const halolab_input* input, halolab_solver** solver);
/* Collective. `changes` has only the keys that change. A side or a part that gets another type
 * loses its old value and alpha, and a key removes the one whose place it takes. If it fails, the
 * solver stays as it was, but a failure of memory or MPI may discard the last fluxes. */
int halolab_solver_update(halolab_solver* solver, const halolab_input* changes);
int halolab_solver_destroy(halolab_solver* solver);
int halolab_solver_tile(const halolab_solver* solver, halolab_tile* tile);

/* Fills a double for each cell of the tile with an expression of x, y, and the solver's constants
 * and data, as for a source or a guess. */
int halolab_evaluate(const halolab_solver* solver, const char* expression,
                     const halolab_array* values);
/* Collective. Each array has a double for each cell of the tile. `guess` may be `u`, or NULL to
 * start from zero. An unsolved or interrupted solve still writes `u`. */
int halolab_solve(halolab_solver* solver, const halolab_array* f, const halolab_array* guess,
                  const halolab_array* u);
/* A solve calls `stop` between iterations, and is interrupted once that is nonzero on any rank. */
int halolab_set_interrupt(halolab_solver* solver, int (*stop)(void* context), void* context);

/* Of the last solve, by the keys of a report. Texts last until the next solve or update. */
int halolab_get_number(const halolab_solver* solver, const char* key, double* number);
int halolab_get_text(const halolab_solver* solver, const char* key, const char** text);
/* The keys of the numbers, from index 0, and then NULL. */
int halolab_get_key(const halolab_solver* solver, int index, const char** key);
/* Collective. -K grad u on the tile's faces: `x` has one more column, and `y` one more row. */
int halolab_get_fluxes(halolab_solver* solver, const halolab_array* x, const halolab_array* y);

/* ---- Halo exchanges. Each array is the tile with a halo around it: decomposition.halo, which may
 * be a list of the widths along x and y, or a narrower one. */

int halolab_exchange_create(const halolab_input* input, halolab_exchange** exchange);
int halolab_exchange_destroy(halolab_exchange* exchange);

/* Collective. All arrays, of whatever types, share one message a neighbour. */
int halolab_exchange_halos(halolab_exchange* exchange, const halolab_array* arrays, int count);
/* The same in steps. Until the finish, the tiles may be read, and nothing else of the arrays used.
 */
int halolab_exchange_start(halolab_exchange* exchange, const halolab_array* arrays, int count);
int halolab_exchange_progress(halolab_exchange* exchange, int* arrived);
int halolab_exchange_finish(halolab_exchange* exchange);

#ifdef __cplusplus
}
#endif

#endif
