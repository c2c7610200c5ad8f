#include "harness/judge/bisect_next_pair.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum { MOST_TRIES_OF_THE_ENDS = 3, MOST_TRIES_OF_A_PAIR = 4, MOST_EFFORT = 4 };

/* A size is clear of a value if they are this many standard errors apart. */
static const double CLEAR = 2;
/* The standard error that a search step aims for, as a part of the change that it looks for. */
static const double SEARCH_PRECISION = 1.0 / 6;
static const double FEWEST_SEARCH_ROUNDS = 8;
/* Ratios from separate sittings do not quite multiply, even with no noise. */
static const double RELATIVE_SLACK = 0.05;
/* Exact values have no error; this part of the largest stands in, so that weights are finite. */
static const double LEAST_ERROR = 1e-4;
/* An untried stretch between two skipped commits is probably no better than they are. */
static const double ENCLOSED_WEIGHT = 0.25;
/* When no commit is confirmed, the range that is named holds this much of the change. */
static const double NAMED_SHARE = 0.75;

/* The trusted observations, fitted. */
struct chart {
    size_t *points; /* the positions that they join, in order */
    size_t count;
    struct network network;
    bool established; /* the two ends surely differ */
};

static void chart_release(struct chart *chart)
{
    free(chart->points);
    network_release(&chart->network);
}

static size_t point_of(const struct chart *chart, size_t position)
{
    size_t point = 0;
    while (point < chart->count && chart->points[point] < position)
        point++;
    return point;
}

static void add_point(struct chart *chart, size_t position)
{
    size_t point = point_of(chart, position);
    if (point < chart->count && chart->points[point] == position)
        return;
    *ARRAY_PUSH(chart->points, chart->count) = position;
    for (size_t i = chart->count - 1; i > point; i--)
        chart->points[i] = chart->points[i - 1];
    chart->points[point] = position;
}

static bool spans_all(const struct bisection *bisection, size_t base, size_t head)
{
    return base == 0 && head == bisection->count - 1;
}

static void chart_init(struct chart *chart, const struct bisection *bisection)
{
    AUTO_FREE struct difference *differences = NULL;
    size_t count = 0;
    double largest = 1e-9;
    for (size_t i = bisection->first_trusted; i < bisection->observation_count; i++) {
        const struct observation *observation = &bisection->observations[i];
        const struct difference *seen = &observation->difference;
        if (!isfinite(seen->rise.error))
            continue;
        *ARRAY_PUSH(differences, count) = *seen;
        add_point(chart, seen->from);
        add_point(chart, seen->to);
        largest = fmax(largest, fmax(fabs(seen->rise.value), seen->rise.error));
        chart->established |= observation->sure && spans_all(bisection, seen->from, seen->to);
    }
    FOR_EACH (difference, differences, count) {
        struct estimate *rise = &difference->rise;
        difference->from = point_of(chart, difference->from);
        difference->to = point_of(chart, difference->to);
        rise->error = fmax(hypot(rise->error, RELATIVE_SLACK * rise->value), LEAST_ERROR * largest);
    }
    if (count)
        network_fit(&chart->network, chart->count, differences, count);
}

static struct estimate rise_between(const struct chart *chart, size_t base, size_t head)
{
    return network_rise(&chart->network, point_of(chart, base), point_of(chart, head));
}

static struct estimate whole_rise(const struct chart *chart)
{
    return network_rise(&chart->network, 0, chart->count - 1);
}

static bool may_exceed(struct estimate size, double limit)
{
    return size.value + CLEAR * size.error > limit;
}

static bool is_skipped(const struct bisection *bisection, size_t position)
{
    FOR_EACH (skip, bisection->skips, bisection->skip_count)
        if (skip->position == position)
            return true;
    return false;
}

static unsigned tries_of(const struct bisection *bisection, size_t base, size_t head)
{
    unsigned tries = 0;
    for (size_t i = bisection->first_trusted; i < bisection->observation_count; i++)
        tries += bisection->observations[i].difference.from == base &&
                 bisection->observations[i].difference.to == head;
    return tries;
}

static struct bisect_step compare(const struct bisection *bisection, struct bisect_step step)
{
    unsigned doubts = tries_of(bisection, step.base, step.head) + bisection->restarts;
    step.effort = MIN(1U << MIN(doubts, 8U), (unsigned)MOST_EFFORT);
    return step;
}

static struct bisect_step stop_over_all(const struct bisection *bisection, enum bisect_end end)
{
    return (struct bisect_step){BISECT_STOP, 0, bisection->count - 1, .end = end};
}

static struct bisect_step stop_confirmed(const struct bisection *bisection,
                                         const struct chart *chart)
{
    const struct difference *last =
        &bisection->observations[bisection->observation_count - 1].difference;
    struct estimate whole = whole_rise(chart);
    struct estimate own = rise_between(chart, last->from, last->to);
    double rest = whole.value - own.value;
    bool more = fabs(rest) > fmax(bisection->threshold, CLEAR * hypot(whole.error, own.error));
    return (struct bisect_step){BISECT_STOP, last->from, last->to,
                                .end = last->to == last->from + 1 ? BISECT_CULPRIT : BISECT_HIDDEN,
                                .rest = more ? rest : 0};
}

static struct bisect_step stop_short(const struct bisection *bisection, const struct chart *chart,
                                     enum bisect_end end)
{
    struct estimate whole = whole_rise(chart);
    if (!may_exceed(whole, bisection->threshold))
        return stop_over_all(bisection, BISECT_NO_DIFFERENCE);
    if (!chart->established || whole.value < CLEAR * whole.error)
        return stop_over_all(bisection, BISECT_INCONCLUSIVE);
    struct bisect_step step = stop_over_all(bisection, end);
    FOR_EACH (base, chart->points, chart->count) {
        for (const size_t *head = base + 1; head < chart->points + chart->count; head++) {
            struct estimate part = rise_between(chart, *base, *head);
            if (*head - *base < step.head - step.base &&
                part.value - part.error > NAMED_SHARE * whole.value &&
                !is_skipped(bisection, *base) && !is_skipped(bisection, *head)) {
                step.base = *base;
                step.head = *head;
            }
        }
    }
    return step;
}

static struct bisect_step establish(const struct bisection *bisection, const struct chart *chart)
{
    size_t last = bisection->count - 1;
    if (chart->count && !may_exceed(whole_rise(chart), bisection->threshold))
        return stop_over_all(bisection, BISECT_NO_DIFFERENCE);
    if (tries_of(bisection, 0, last) == MOST_TRIES_OF_THE_ENDS)
        return stop_over_all(bisection, BISECT_INCONCLUSIVE);
    return compare(bisection, (struct bisect_step){BISECT_CONFIRM, 0, last,
                                                   .resolution = bisection->threshold});
}

/* The commit to try between the two, or `base` if there is none. One that is broken is probably
 * alone, so its neighbour serves. Among more, it is the middle of the longest untried run. */
static size_t choose_cut(const struct bisection *bisection, size_t base, size_t head)
{
    unsigned cost = 0;
    size_t skipped = 0;
    FOR_EACH (skip, bisection->skips, bisection->skip_count) {
        bool inside = skip->position > base && skip->position < head;
        cost += inside ? skip->cost : 0;
        skipped += inside;
    }
    size_t middle = base + (head - base) / 2;
    if (is_skipped(bisection, middle))
        middle++;
    if (skipped <= 1 && middle < head)
        return middle;
    size_t cut = base;
    double best = 0;
    for (size_t left = base, right; left < head; left = right) {
        right = head;
        FOR_EACH (skip, bisection->skips, bisection->skip_count)
            if (skip->position > left && skip->position < right)
                right = skip->position;
        double merit = (double)(right - left - 1);
        if (left != base && right != head)
            merit *= cost < BISECT_MOST_SKIP_COST ? ENCLOSED_WEIGHT : 0;
        if (merit > best) {
            best = merit;
            cut = left + (right - left) / 2;
        }
    }
    return cut;
}

/* Of the stretches that may hold a change past `least`, the one that seems to hold most. */
static bool find_lead(const struct bisection *bisection, const struct chart *chart, double least,
                      struct difference *lead)
{
    bool found = false;
    size_t base = 0;
    FOR_EACH (head, chart->points, chart->count) {
        if (*head == 0 || is_skipped(bisection, *head))
            continue;
        struct estimate part = rise_between(chart, base, *head);
        if (may_exceed(part, least) && (!found || part.value > lead->rise.value)) {
            *lead = (struct difference){base, *head, part};
            found = true;
        }
        base = *head;
    }
    return found;
}

static bool out_of_tries(const struct bisection *bisection)
{
    /* Room for a second start, and for the detours that skips cause. */
    double halvings = log2((double)bisection->count);
    return (double)bisection->observation_count >=
           12 + 3 * halvings + fmin((double)bisection->skip_count, 2 * halvings);
}

struct bisect_step bisection_next(const struct bisection *bisection)
{
    AUTO(chart) chart = {0};
    chart_init(&chart, bisection);
    if (!chart.established)
        return establish(bisection, &chart);
    if (bisection->confirmed)
        return stop_confirmed(bisection, &chart);
    /* A commit that makes most of a change that is just past the threshold is still its cause. */
    double least = fmin(bisection->threshold, fmax(whole_rise(&chart).value, 0) / 2);
    struct difference lead = {0};
    if (!find_lead(bisection, &chart, least, &lead))
        return stop_short(bisection, &chart, BISECT_SPREAD);

    double expected = fmax(lead.rise.value, least);
    struct bisect_step step = {BISECT_SEARCH, lead.from, lead.to, expected,
                               .resolution = expected / 2};
    size_t cut = choose_cut(bisection, lead.from, lead.to);
    if (cut == lead.from) {
        step.action = BISECT_CONFIRM;
        step.resolution = least;
    } else if (lead.rise.value > CLEAR * lead.rise.error) {
        step.head = cut;
    }
    if (out_of_tries(bisection) ||
        tries_of(bisection, step.base, step.head) == MOST_TRIES_OF_A_PAIR)
        return stop_short(bisection, &chart, BISECT_UNDECIDED);
    return compare(bisection, step);
}

void bisection_record(struct bisection *bisection, const struct bisect_step *step,
                      struct estimate rise, bool sure)
{
    sure = sure && isfinite(rise.error);
    *ARRAY_PUSH(bisection->observations, bisection->observation_count) = (struct observation){
        {step->base, step->head, rise}, sure && step->action == BISECT_CONFIRM};
    /* A commit with a smaller change than was expected of it leaves a larger one elsewhere. */
    bisection->confirmed = step->action == BISECT_CONFIRM && sure && step->expected > 0 &&
                           rise.value > step->expected / 2;
    AUTO(chart) chart = {0};
    chart_init(&chart, bisection);
    /* Some comparison was further off than its own spread allows, and nothing tells which. */
    bool contradicted = chart.network.misfit > 6 + 2 * (double)chart.network.freedom;
    if (contradicted && !bisection->confirmed && !out_of_tries(bisection)) {
        bisection->first_trusted = bisection->observation_count;
        bisection->restarts++;
    }
}

void bisection_skip(struct bisection *bisection, size_t position, unsigned cost)
{
    *ARRAY_PUSH(bisection->skips, bisection->skip_count) = (struct skip){position, cost};
}

void pacing_add(struct pacing *pacing, struct estimate rise, size_t rounds, double seconds)
{
    if (!isfinite(rise.error) || !rounds)
        return;
    pacing->variances += rise.error * rise.error * (double)rounds;
    pacing->round_seconds += seconds / (double)rounds;
    pacing->count++;
}

double pacing_budget_s(const struct pacing *pacing, const struct bisect_step *step)
{
    if (step->action != BISECT_SEARCH || !pacing->count)
        return INFINITY;
    double error = step->expected * SEARCH_PRECISION;
    double rounds = pacing->variances / (double)pacing->count / (error * error);
    return fmax(rounds, FEWEST_SEARCH_ROUNDS) * step->effort * pacing->round_seconds /
           (double)pacing->count;
}

void bisection_release(struct bisection *bisection)
{
    free(bisection->observations);
    free(bisection->skips);
    *bisection = (struct bisection){0};
}
