// Row i of U takes a sample x with weight t, whose first i entries are already eliminated, thus:
//
//     p = x[i];  d' = d + t p p;  b = t p / d';  t' = t d / d';  x -= p u;  u += b x
//
// U is stored in panels of a few vectors' width and streams through the registers once for a whole
// batch, at two multiply-adds per element and sample. Finding p and b would be a chain of
// divisions, but d and d u are running sums over the samples, so that step has samples as lanes.
#include "dsp/kernels/givens.h"

#include "dsp/kernels/shared.h"

#include <string.h>

// A tile of U, one row of samples and two factors must fit in the registers.
#if GJ_VECTOR_BYTES == 64 || defined(__aarch64__)
enum { PANEL_VECTORS = 4 };
#else
enum { PANEL_VECTORS = 2 };
#endif

enum { TILE = GJ_GIVENS_TILE, BATCH = GJ_GIVENS_BATCH, PANEL = PANEL_VECTORS * DOUBLE_LANES };

enum { PREFETCH_BYTES = 4096, DOUBLES_PER_LINE = 8 };

typedef int64_t vlong __attribute__((vector_size(GJ_VECTOR_BYTES)));
typedef float half_vfloat __attribute__((vector_size(GJ_VECTOR_BYTES / 2), aligned(4), may_alias));

#if GJ_VECTOR_BYTES == 64
#define LANES_FROM(n) (n), (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7
#elif GJ_VECTOR_BYTES == 32
#define LANES_FROM(n) (n), (n) + 1, (n) + 2, (n) + 3
#else
#define LANES_FROM(n) (n), (n) + 1
#endif

// Moves the lanes of `value` up by n, and fills from the top of `before`.
#ifdef __clang__
#define SHIFT_IN(before, value, n) \
    __builtin_shufflevector(before, value, LANES_FROM(DOUBLE_LANES - (n)))
#else
#define SHIFT_IN(before, value, n) \
    __builtin_shuffle(before, value, (vlong){LANES_FROM(DOUBLE_LANES - (n))})
#endif

INLINE vdouble spread(double value)
{
    return value - (vdouble){0};
}

// Continues a running sum whose previous vector was `before`.
INLINE vdouble running_sum(vdouble before, vdouble terms)
{
    const vdouble zero = {0};
    terms += SHIFT_IN(zero, terms, 1);
#if GJ_VECTOR_BYTES >= 32
    terms += SHIFT_IN(zero, terms, 2);
#endif
#if GJ_VECTOR_BYTES >= 64
    terms += SHIFT_IN(zero, terms, 4);
#endif
    return terms + before[DOUBLE_LANES - 1];
}

static size_t round_up(size_t value, size_t unit)
{
    return (value + unit - 1) / unit * unit;
}

// Panels are counted from the right, so that the only narrow one is the first and shortest. Each
// holds the rows down to its last column, and panel q starts at column q * PANEL - indent.
static size_t indent_of(size_t n_rows)
{
    const size_t columns = round_up(n_rows + TILE, DOUBLE_LANES);
    return round_up(columns, PANEL) - columns;
}

static size_t panel_offset(size_t panel, size_t indent)
{
    return (PANEL * panel * (panel + 1) / 2 - panel * indent) * PANEL;
}

GJ_REALTIME static size_t place(size_t n_rows, size_t row, size_t column)
{
    const size_t indent = indent_of(n_rows);
    return panel_offset((column + indent) / PANEL, indent) + row * PANEL +
           (column + indent) % PANEL;
}

GJ_REALTIME static size_t size(size_t n_rows)
{
    const size_t indent = indent_of(n_rows);
    return panel_offset((n_rows + indent) / PANEL + 1, indent);
}

// The batch's entries in one panel's columns.
struct slab {
    size_t count;
    size_t padded; // count, in whole vectors; the rest have no weight
    _Alignas(64) double x[BATCH][PANEL];
};

// The rotations of one tile are its rows' p, then their b, each for `padded` samples.
INLINE void apply_tile(double *restrict tile, const double *restrict rotations,
                       struct slab *restrict slab, const int first_vector)
{
    vdouble u[TILE][PANEL_VECTORS];
#pragma GCC unroll 16
    for (int i = 0; i < TILE * PANEL_VECTORS; i++)
        if (i % PANEL_VECTORS >= first_vector)
            u[i / PANEL_VECTORS][i % PANEL_VECTORS] = ((vdouble *)tile)[i];

            // A large U comes from beyond the caches, in bursts that the processor does not
            // foresee.
#pragma GCC unroll 16
    for (int i = 0; i < TILE * PANEL; i += DOUBLES_PER_LINE)
        __builtin_prefetch((char *)tile + PREFETCH_BYTES + i * sizeof(double), 1);

    const size_t count = slab->count, padded = slab->padded;
    for (size_t s = 0; s < count; s++) {
        vdouble *const samples = (vdouble *)slab->x[s];
        vdouble x[PANEL_VECTORS];
#pragma GCC unroll 4
        for (int v = first_vector; v < PANEL_VECTORS; v++)
            x[v] = samples[v];
#pragma GCC unroll 4
        for (int row = 0; row < TILE; row++) {
            const double p = rotations[row * padded + s], b = rotations[(TILE + row) * padded + s];
#pragma GCC unroll 4
            for (int v = first_vector; v < PANEL_VECTORS; v++)
                x[v] -= p * u[row][v];
#pragma GCC unroll 4
            for (int v = first_vector; v < PANEL_VECTORS; v++)
                u[row][v] += b * x[v];
        }
#pragma GCC unroll 4
        for (int v = first_vector; v < PANEL_VECTORS; v++)
            samples[v] = x[v];
    }

#pragma GCC unroll 16
    for (int i = 0; i < TILE * PANEL_VECTORS; i++)
        if (i % PANEL_VECTORS >= first_vector)
            ((vdouble *)tile)[i] = u[i / PANEL_VECTORS][i % PANEL_VECTORS];
}

// Columns left of the diagonal that share a vector with live ones are rotated too, and never read.
static void apply_tile_from(double *tile, const double *rotations, struct slab *slab, size_t column)
{
    const size_t vector = column / DOUBLE_LANES;
#pragma GCC unroll 4
    for (int first = 0; first < PANEL_VECTORS; first++)
        if (vector == (size_t)first)
            apply_tile(tile, rotations, slab, first);
}

// Finds one row's b, and passes the samples on to the later rows of its tile. `u` is the row's
// part within the tile.
INLINE void find_row(double *restrict rotations, double *restrict weight, size_t padded,
                     const int row, double *restrict u, double *restrict diagonal)
{
    vdouble d = spread(*diagonal), ratio[TILE] = {0}, sum[TILE] = {0};
#pragma GCC unroll 4
    for (int later = row + 1; later < TILE; later++) {
        ratio[later] = spread(u[later]);
        sum[later] = ratio[later] * d;
    }
    for (size_t s = 0; s < padded; s += DOUBLE_LANES) {
        const vdouble p = load_doubles(rotations + row * padded + s), t = load_doubles(weight + s);
        const vdouble weighted = t * p, next_d = running_sum(d, weighted * p);
        const vdouble inverse = 1 / next_d;
        store_doubles(rotations + (TILE + row) * padded + s, weighted * inverse);
        store_doubles(weight + s, t * SHIFT_IN(d, next_d, 1) * inverse);
        d = next_d;
#pragma GCC unroll 4
        for (int later = row + 1; later < TILE; later++) {
            double *const entry = rotations + later * padded + s;
            const vdouble x = load_doubles(entry), before = ratio[later];
            sum[later] = running_sum(sum[later], weighted * x);
            ratio[later] = sum[later] * inverse;
            store_doubles(entry, x - p * SHIFT_IN(before, ratio[later], 1));
        }
    }
    *diagonal = d[DOUBLE_LANES - 1];
#pragma GCC unroll 4
    for (int later = row + 1; later < TILE; later++)
        u[later] = ratio[later][DOUBLE_LANES - 1];
}

// Finds the rotations of a tile whose diagonal starts at `column` of the panel, and applies them.
static void rotate_on_diagonal(double *tile, double *rotations, struct slab *slab, size_t column,
                               double *diagonal, double *weight)
{
    const size_t padded = slab->padded;
    for (size_t s = 0; s < padded; s++)
#pragma GCC unroll 4
        for (int row = 0; row < TILE; row++)
            rotations[row * padded + s] = slab->x[s][column + row];

    double corner[TILE][TILE];
#pragma GCC unroll 4
    for (int row = 0; row < TILE; row++) {
        memcpy(corner[row], tile + row * PANEL + column, sizeof corner[row]);
        find_row(rotations, weight, padded, row, corner[row], diagonal + row);
    }
    apply_tile_from(tile, rotations, slab, column + TILE);
    for (int row = 0; row < TILE; row++)
        memcpy(tile + row * PANEL + column, corner[row], sizeof corner[row]);
}

// `first` is the feature in the panel's column 0, and negative in the narrow panel.
static void fill_slab(struct slab *slab, const struct gj_factor *factor,
                      const struct gj_givens_batch *batch, ptrdiff_t first)
{
    const vlong lane = {LANES_FROM(0)};
    const int64_t n_features = (int64_t)factor->n_features, target = (int64_t)factor->n_rows;
    for (ptrdiff_t column = first < 0 ? -first : 0; column < PANEL; column += DOUBLE_LANES) {
        const ptrdiff_t feature = first + column;
        const vlong is_feature = lane + feature < n_features, is_target = lane + feature == target;
        const ptrdiff_t from = feature < n_features ? feature : 0;
        for (size_t s = 0; s < batch->count; s++) {
            vdouble x =
                __builtin_convertvector(*(const half_vfloat *)(batch->features[s] + from), vdouble);
            if (feature + DOUBLE_LANES > n_features)
                x = (vdouble)(((vlong)x & is_feature) |
                              ((vlong)spread(batch->error[s]) & is_target));
            store_doubles(slab->x[s] + column, x);
        }
    }
}

GJ_REALTIME static void rotate(const struct gj_factor *factor, struct gj_givens_batch *batch)
{
    const size_t n_rows = factor->n_rows, indent = indent_of(n_rows);
    struct slab slab;
    slab.count = batch->count;
    slab.padded = round_up(batch->count, DOUBLE_LANES);
    for (size_t s = slab.count; s < slab.padded; s++) {
        batch->weight[s] = 0;
        memset(slab.x[s], 0, sizeof slab.x[s]);
    }

    for (size_t panel = 0; panel * PANEL <= n_rows + indent; panel++) {
        const ptrdiff_t first = (ptrdiff_t)(panel * PANEL) - (ptrdiff_t)indent;
        fill_slab(&slab, factor, batch, first);
        double *tile = factor->upper + panel_offset(panel, indent);
        double *rotations = factor->rotations;
        for (ptrdiff_t row = 0; row < first + PANEL && row < (ptrdiff_t)n_rows; row += TILE) {
            if (row < first)
                apply_tile(tile, rotations, &slab, 0);
            else
                rotate_on_diagonal(tile, rotations, &slab, row - first, factor->diagonal + row,
                                   batch->weight);
            tile += TILE * PANEL;
            rotations += 2 * TILE * slab.padded;
        }
    }

    for (size_t s = 0; s < batch->count; s++)
        batch->error[s] = slab.x[s][(n_rows + indent) % PANEL];
    for (size_t row = 0; row < n_rows; row++)
        factor->diagonal[row] *= batch->decay;
}

// Back-substitution, a panel at a time. The target's column enters as a weight of -1.
GJ_REALTIME static void solve(const struct gj_factor *factor, float *weights)
{
    const size_t n_rows = factor->n_rows, indent = indent_of(n_rows);
    double *const solution = factor->rotations;
    memset(solution, 0, n_rows * sizeof *solution);
    for (size_t panel = (n_rows + indent) / PANEL + 1; panel-- > 0;) {
        const ptrdiff_t first = (ptrdiff_t)(panel * PANEL) - (ptrdiff_t)indent;
        const double *const upper = factor->upper + panel_offset(panel, indent);
        double known[PANEL] = {0};
        ptrdiff_t row = first + PANEL;
        if (row > (ptrdiff_t)n_rows) {
            row = (ptrdiff_t)n_rows;
            known[row - first] = -1;
        }
        while (row-- > 0) {
            vdouble products = {0};
            for (int column = 0; column < PANEL; column += DOUBLE_LANES)
                products +=
                    load_doubles(upper + row * PANEL + column) * load_doubles(known + column);
            double total = 0;
#pragma GCC unroll 8
            for (int i = 0; i < DOUBLE_LANES; i++)
                total += products[i];
            solution[row] -= total;
            if (row >= first)
                known[row - first] = solution[row];
        }
    }
    for (size_t i = 0; i < factor->n_features; i++)
        weights[i] = (float)solution[i];
}

const struct gj_givens_kernels GJ_FOR_ISA(gj_givens_kernels) = {size, place, rotate, solve};
