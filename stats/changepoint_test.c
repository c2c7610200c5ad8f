#include "stats/changepoint_test.h"

#include <math.h>
#include <sys/param.h>

#include "stats/distribution.h"

/* The values on each side that a test looks at. With fewer degrees of freedom than ENOUGH_FREEDOM,
 * it borrows from the residuals around it. */
enum { WINDOW = SIDE_MOST / 2, ENOUGH_FREEDOM = 40 };

/* The score that a changepoint needs among USUAL_COUNT values, in standard deviations. It rises
 * with their number, so that a long series is no likelier to show a false step than a short one. */
static const double NEEDED_SCORE = 3.8;
static const double USUAL_COUNT = 120;
/* From this score on, ranks are asked as well. It is low, since a second cluster swells the
 * variance of a mean far more than it blurs ranks. */
static const double HOPEFUL_SCORE = 1;
/* Machines wander, which no number of values averages away: this share of one value's variance. */
static const double WANDER = 0.035;
/* A side with this many times the pooled variance borrows only a few degrees of freedom. */
static const double LOUD = 3;
enum { LOUD_BORROWED = 4 };

/* A step is at least this share of the threshold, or of 1% if that is less; or else this many times
 * the noise. */
static const double LEAST_SHARE = 0.7;
static const double LEAST_SPREADS = 5;

/* The values that make a level. Fewer do if the step is CLEAR times any departure on either side.
 */
enum { FEWEST = 7, FEWEST_IF_CLEAR = 3, FEWEST_IF_CLEAR_AND_LAST = 6 };
static const double CLEAR = 6;

/* What a fresh step needs instead: the first, and one of the others. */
static const double FRESH_SCORE = 3.3;
static const double FRESH_RANK_SCORE = 2.3;
static const double FRESH_CLEAR = 2.5;

/* A habit is so many visits within its reach, with at most this share of values between the
 * clusters. A stay of HABIT_TIMES the usual length is still a part of it. */
enum { HABIT_VISITS = 6, HABIT_REACH = 100 };
static const double HABIT_BETWEEN = 0.03;
static const double HABIT_TIMES = 5;

static struct contrast contrast_of(struct changepoint_site site)
{
    const struct changepoint_data *data = site.data;
    struct contrast contrast = contrast_at(
        data->values + site.at, MIN(site.at - site.start, WINDOW), MIN(site.end - site.at, WINDOW));
    if (contrast.freedom >= ENOUGH_FREEDOM)
        return contrast;
    size_t first = site.at - MIN(site.at, WINDOW);
    size_t count = MIN(data->count - first, SIDE_MOST);
    size_t others = count - MIN(count, contrast.before.count + contrast.after.count);
    size_t borrowed = MIN(ENOUGH_FREEDOM - contrast.freedom, others / 2);
    if (borrowed) {
        double around = side_of(data->residuals + first, count).variance;
        contrast.freedom += borrowed;
        contrast.variance +=
            (around - contrast.variance) * (double)borrowed / (double)contrast.freedom;
    }
    return contrast;
}

static double rise_of(const struct contrast *contrast)
{
    return contrast->after.centre - contrast->before.centre;
}

/* A side that is noisier than the other counts as such, but a calm one may be calm by luck. */
static double variance_of_rise(const struct contrast *contrast)
{
    const struct side *sides[] = {&contrast->before, &contrast->after};
    double sum = 0;
    for (size_t s = 0; s < 2; s++)
        sum += fmax(sides[s]->variance, contrast->variance) / (double)sides[s]->count;
    return sum * contrast_inflation(contrast);
}

/* The other side's many values say little of how loud a loud side is. */
static size_t freedom_of_rise(const struct contrast *contrast)
{
    const struct side *sides[] = {&contrast->before, &contrast->after};
    size_t freedom = contrast->freedom;
    for (size_t s = 0; s < 2; s++)
        if (sides[s]->variance > LOUD * contrast->variance)
            freedom = MIN(freedom, sides[s]->freedom + LOUD_BORROWED);
    return freedom;
}

/* Student's t as a normal deviate, by Wallace's approximation. */
static double score_of(const struct changepoint_data *data, const struct contrast *contrast)
{
    double rise = rise_of(contrast);
    double rounding = 1e-13 * fmax(fabs(contrast->before.centre), data->logarithmic);
    if (!contrast->freedom || !(fabs(rise) > rounding))
        return 0;
    double variance = variance_of_rise(contrast) + WANDER * contrast->variance;
    double freedom = (double)freedom_of_rise(contrast);
    double t_squared = variance > 0 ? fmin(rise * rise / variance, 1e24) : 1e24;
    return isfinite(variance) ? sqrt(freedom * log1p(t_squared / freedom)) : 0;
}

/* Ranks see more than means do where the noise is skewed or in clusters. */
static double rank_score_of(const struct contrast *contrast)
{
    double shares = 1 / (double)contrast->before.count + 1 / (double)contrast->after.count;
    return contrast_rank_score(contrast) / sqrt(contrast_inflation(contrast) + WANDER / shares);
}

/* 1 or more if the step is large enough to speak of. */
static double size_of(const struct changepoint_data *data, const struct contrast *contrast)
{
    double level = data->logarithmic ? 1 : fabs(contrast->before.centre);
    double least =
        fmin(LEAST_SHARE * fmin(data->threshold, 0.01) * level,
             LEAST_SPREADS * sqrt(contrast->variance * (data->blocks ? CHANGEPOINT_BLOCK : 1)));
    return least > 0 ? fabs(rise_of(contrast)) / least : INFINITY;
}

static bool is_clear(const struct contrast *contrast, double times)
{
    return fabs(rise_of(contrast)) >
           times * fmax(contrast->before.farthest, contrast->after.farthest);
}

static bool is_long_enough(struct changepoint_site site, const struct contrast *contrast)
{
    size_t shorter = MIN(contrast->before.count, contrast->after.count);
    if (site.data->blocks)
        return shorter >= CHANGEPOINT_FEWEST_BLOCKS;
    if (site.end == site.data->count && contrast->after.count < FEWEST_IF_CLEAR_AND_LAST)
        return false;
    return shorter >= FEWEST || (shorter >= FEWEST_IF_CLEAR && is_clear(contrast, CLEAR));
}

/* Whether the series goes to and fro between the two levels around here, and often stays about as
 * long as it does on the shorter side. Then they are two clusters of one state. */
static bool is_habit(struct changepoint_site site, const struct contrast *contrast)
{
    bool after_is_shorter = site.end - site.at < site.at - site.start;
    size_t first = after_is_shorter ? site.at : site.start;
    size_t last = (after_is_shorter ? site.end : site.at) - 1;
    double level = after_is_shorter ? contrast->after.centre : contrast->before.centre;
    size_t start = first - MIN(first, HABIT_REACH);
    size_t end = MIN(site.data->count, last + 1 + HABIT_REACH);
    size_t between = 0;
    size_t visits = 0;
    size_t stayed = 0;
    size_t stay = 0;
    size_t longest = 0;
    for (size_t i = start; i < end; i++) {
        double thirds = 3 * fabs((site.data->values[i] - level) / rise_of(contrast));
        bool there = thirds < 1 && (i < first || i > last);
        between += thirds >= 1 && thirds < 2;
        visits += there && !stay;
        stayed += there;
        stay = there ? stay + 1 : 0;
        longest = MAX(stay, longest);
    }
    if (visits < HABIT_VISITS || (double)between > HABIT_BETWEEN * (double)(end - start))
        return false;
    /* The longest visit may be a level in its own right. */
    double usual = (double)(stayed - longest) / (double)(visits - 1);
    return (double)(last - first) < HABIT_TIMES * (usual - 1);
}

static bool looks_fresh(struct changepoint_site site, const struct contrast *contrast, double score)
{
    const struct changepoint_data *data = site.data;
    return !data->blocks && site.end == data->count &&
           contrast->after.count <= CHANGEPOINT_FRESH_MOST &&
           contrast->before.count + 1 >= CHANGEPOINTS_FEWEST_VALUES && score >= FRESH_SCORE &&
           size_of(data, contrast) >= 1 &&
           (is_clear(contrast, FRESH_CLEAR) || contrast_rank_score(contrast) >= FRESH_RANK_SCORE);
}

double changepoint_fresh_score(struct changepoint_site site)
{
    struct contrast contrast = contrast_of(site);
    double score = score_of(site.data, &contrast);
    return looks_fresh(site, &contrast, score) ? score : 0;
}

double changepoint_strength(struct changepoint_site site, bool *fresh)
{
    double chances = fmax((double)site.data->whole_count / USUAL_COUNT, 0.25);
    double needed = sqrt(NEEDED_SCORE * NEEDED_SCORE + 2 * log(chances));
    struct contrast contrast = contrast_of(site);
    double score = score_of(site.data, &contrast);
    double by_ranks = score >= HOPEFUL_SCORE && score < needed ? rank_score_of(&contrast) : 0;
    double strength = fmin(fmax(score, by_ranks) / needed, size_of(site.data, &contrast));
    /* Still in order of strength, so that too brief a level joins the nearer of its neighbours. */
    if (!is_long_enough(site, &contrast) || (strength >= 1 && is_habit(site, &contrast)))
        strength /= 1 + strength;
    *fresh = strength < 1 && looks_fresh(site, &contrast, score);
    return *fresh ? 1 : strength;
}

static struct location locate(struct changepoint_site site, const struct contrast *contrast)
{
    struct location found = contrast_locate(contrast);
    size_t first = site.at - contrast->before.count;
    return (struct location){first + found.earliest, first + found.likeliest, first + found.latest};
}

struct location changepoint_locate(struct changepoint_site site)
{
    struct contrast contrast = contrast_of(site);
    return locate(site, &contrast);
}

struct changepoint changepoint_describe(struct changepoint_site site)
{
    struct contrast contrast = contrast_of(site);
    struct location place = locate(site, &contrast);
    return (struct changepoint){
        .place = {MIN(place.earliest, site.at), site.at, MAX(place.latest, site.at)},
        .before = contrast.before.centre,
        .after = contrast.after.centre,
        .radius =
            student_critical(0.05, freedom_of_rise(&contrast)) * sqrt(variance_of_rise(&contrast)),
        .before_count = contrast.before.count,
        .after_count = contrast.after.count,
    };
}

/* Where the nearest values leave it open, more of each level is looked at, in blocks. */
double changepoint_ramp_score(struct changepoint_site site)
{
    struct contrast contrast = contrast_of(site);
    double score = contrast_ramp_score(&contrast);
    size_t before = site.at - site.start;
    size_t after = site.end - site.at;
    size_t block = MIN(1 + (MAX(before, after) - 1) / WINDOW, CHANGEPOINT_BLOCK);
    if (score < CHANGEPOINT_NO_RAMP || block == 1 || MIN(before, after) < block)
        return score;
    before = MIN(before / block, WINDOW);
    after = MIN(after / block, WINDOW);
    const double *values = site.data->values + site.at - before * block;
    double means[SIDE_MOST] = {0};
    for (size_t i = 0; i < before + after; i++)
        means[i] = side_of(values + i * block, block).centre;
    struct contrast wide = contrast_at(means + before, before, after);
    return contrast_ramp_score(&wide);
}
