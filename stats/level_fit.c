/* A Potts model, solved by dynamic programming over a grid of levels. A first fit assumes heavy
 * tails. A second takes the shape of the noise from the first one's residuals, so that a second
 * cluster, a skew or a coarse clock no longer looks like a change. */
#include "stats/level_fit.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "stats/summary.h"

/* Each window has its own noise. The grid has CELLS to a standard deviation, and residuals of more
 * than REACH cells are all alike. Scores are log likelihoods, in units of 1/NAT. */
enum { WINDOW = 128, MOST = WINDOW * 3 / 2, CELLS = 4, REACH = 96, BINS = 2 * REACH + 1 };
enum { NAT = 256 };

/* What a change costs in each fit. */
static const double FIRST_PENALTY = 12;
static const double SECOND_PENALTY = 8;
/* What an outlier costs at most, in the first fit. */
static const double OUTLIER_COST = 6;
/* The share of the second fit's density that stays with the first one's. */
static const double ASSUMED_SHARE = 0.1;
/* Half the width of the kernel that smooths the residuals, in cells. It grows away from zero. */
static const double KERNEL_CELLS = 3;
static const double KERNEL_GROWTH = 0.125;
/* Runs of residuals beyond REACH are a cluster if they start at this share of all values. */
static const double FAR_CLUSTER_SHARE = 0.08;
/* Less than half, so that with two clusters it measures the spread within one. */
static const double NOISE_QUANTILE = 0.45;

struct shape {
    double density[BINS];
    int32_t scores[BINS];
};

struct window {
    size_t count;
    int64_t cells[MOST];
    int64_t candidates[MOST];
    size_t candidate_count;
    int64_t fitted[MOST];
};

static size_t bin_of(int64_t residual)
{
    return (size_t)(REACH + (residual < -REACH ? -REACH : residual > REACH ? REACH : residual));
}

/* Student's t with four degrees of freedom, on a floor. */
static void assume_shape(struct shape *shape)
{
    double floor = exp(-OUTLIER_COST);
    for (size_t bin = 0; bin < BINS; bin++) {
        double distance = ((double)bin - REACH) / CELLS;
        double base = 1 + distance * distance / 4;
        shape->density[bin] = 0.375 / CELLS * (1 / (base * base * sqrt(base)) + floor);
        shape->scores[bin] = (int32_t)(NAT * log(shape->density[bin]));
    }
}

static void learn_scores(const struct window *window, const struct shape *assumed, int32_t *scores)
{
    int counts[BINS] = {0};
    size_t far_runs = 0;
    for (size_t i = 0, last = REACH; i < window->count; i++) {
        size_t bin = bin_of(window->cells[i] - window->fitted[i]);
        counts[bin]++;
        far_runs += bin != last && (bin == 0 || bin == BINS - 1);
        last = bin;
    }
    /* The outermost bins make all far values look alike, which is right only for a cluster that
     * the series keeps coming back to. A spell of them is a level that the first fit missed. */
    if ((double)far_runs < FAR_CLUSTER_SHARE * (double)window->count)
        counts[0] = counts[BINS - 1] = 0;
    double seen[BINS] = {0};
    for (int bin = 0; bin < BINS; bin++) {
        if (!counts[bin])
            continue;
        double width = KERNEL_CELLS + KERNEL_GROWTH * fabs((double)(bin - REACH));
        double slope = counts[bin] / (width * width * (double)window->count);
        for (int offset = -(int)width; offset <= (int)width; offset++)
            if (bin + offset >= 0 && bin + offset < BINS)
                seen[bin + offset] += slope * (width - fabs((double)offset));
    }
    double weight = (1 - ASSUMED_SHARE) / ASSUMED_SHARE;
    for (size_t bin = 0; bin < BINS; bin++)
        scores[bin] = seen[bin] > 0
                          ? (int32_t)(NAT * log(assumed->density[bin] + weight * seen[bin]))
                          : assumed->scores[bin];
}

static void fit(struct window *window, const int32_t *scores, double penalty)
{
    int32_t change_cost = (int32_t)(NAT * penalty);
    int32_t totals[MOST] = {0}; /* of the best fit so far that ends on each candidate */
    int32_t best[MOST + 1] = {0};
    size_t best_candidate[MOST + 1] = {0};
    for (size_t i = 0; i < window->count; i++) {
        int32_t by_changing = best[i] - change_cost;
        int32_t top = INT32_MIN;
        size_t winner = 0;
        for (size_t c = 0; c < window->candidate_count; c++) {
            int32_t total = (totals[c] > by_changing ? totals[c] : by_changing) +
                            scores[bin_of(window->cells[i] - window->candidates[c])];
            totals[c] = total;
            winner = total > top ? c : winner;
            top = total > top ? total : top;
        }
        best[i + 1] = top;
        best_candidate[i + 1] = winner;
    }
    /* Scores are whole numbers, so a level starts just where taking them off leaves a change. */
    for (size_t i = window->count; i > 0;) {
        int64_t level = window->candidates[best_candidate[i]];
        int32_t rest = best[i];
        do {
            window->fitted[--i] = level;
            rest -= scores[bin_of(window->cells[i] - level)];
        } while (i > 0 && rest != best[i] - change_cost);
    }
}

/* From the differences of neighbours, which steps hardly disturb. 0 if the values are all equal. */
static double noise_of(const double *values, size_t count)
{
    double gaps[MOST];
    double largest = fabs(values[0]);
    for (size_t i = 1; i < count; i++) {
        gaps[i - 1] = fabs(values[i] - values[i - 1]);
        largest = fabs(values[i]) > largest ? fabs(values[i]) : largest;
    }
    sort_few(gaps, count - 1);
    size_t usual = (size_t)(NOISE_QUANTILE * (double)(count - 1));
    size_t rank = usual;
    while (rank + 1 < count && gaps[rank] == 0)
        rank++;
    if (rank + 1 >= count)
        return 0;
    /* Where most neighbours are equal, the smallest difference has to be told from none. */
    double noise = rank == usual ? gaps[rank] / (1.85 * NOISE_QUANTILE) : gaps[rank] / 4;
    return fmax(noise, 1e-12 * largest);
}

static int64_t middle_of(int64_t a, int64_t b, int64_t c)
{
    int64_t low = a < b ? a : b;
    int64_t high = a < b ? b : a;
    return c < low ? low : c > high ? high : c;
}

/* No level is worth trying that only a lone value is near. */
static void choose_candidates(struct window *window)
{
    const int64_t *cells = window->cells;
    for (size_t i = 0; i < window->count; i++) {
        bool inside = i > 0 && i + 1 < window->count;
        int64_t level = inside ? middle_of(cells[i - 1], cells[i], cells[i + 1]) : cells[i];
        size_t c = 0;
        while (c < window->candidate_count && window->candidates[c] != level)
            c++;
        if (c == window->candidate_count)
            window->candidates[window->candidate_count++] = level;
    }
}

static void fit_window(const double *values, size_t count, const struct shape *assumed,
                       double *levels)
{
    struct window window = {.count = count};
    double cell = noise_of(values, count) / CELLS;
    if (cell > 0 && isfinite(cell)) {
        for (size_t i = 0; i < count; i++)
            window.cells[i] = llrint(values[i] / cell - values[0] / cell);
        choose_candidates(&window);
        fit(&window, assumed->scores, FIRST_PENALTY);
        int32_t scores[BINS];
        learn_scores(&window, assumed, scores);
        fit(&window, scores, SECOND_PENALTY);
    }
    for (size_t i = 0; i < count; i++)
        levels[i] = values[0] + (window.fitted[i] ? cell * (double)window.fitted[i] : 0);
}

void level_fit(const double *values, size_t count, double *levels)
{
    struct shape assumed;
    assume_shape(&assumed);
    /* From the oldest on, so that a new value does not move what was found long ago. */
    for (size_t first = 0; first < count;) {
        size_t length = count - first <= MOST ? count - first : WINDOW;
        fit_window(values + first, length, &assumed, levels + first);
        first += length;
    }
}
