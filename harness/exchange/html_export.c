#include "harness/exchange/html_export.h"

#include "adapters/git/commit_url.h"
#include "adapters/git/first_parents.h"
#include "adapters/git/project_name.h"
#include "adapters/os/replacement.h"
#include "adapters/os/signals.h"
#include "harness/history/series_walk.h"
#include "harness/history/step_finder.h"
#include "harness/report/history/history_html.h"
#include "harness/report/render/number.h"
#include "harness/report/result/wording.h"

/* About 12 MB. */
enum { USUAL_MOST_POINTS = 2000000, MOST_SUITES_NAMED = 3 };

struct writing {
    const struct html_export_request *request;
    struct series_walk *walk;
    struct step_finder *finder;
    struct replacement output;
    struct text buffer;
    struct history_html page;
    struct string_list suites;
    struct string_list charted; /* labels of the benchmarks that have a series */
};

static void writing_release(struct writing *writing)
{
    string_list_release(&writing->suites);
    string_list_release(&writing->charted);
    history_html_release(&writing->page);
    text_release(&writing->buffer);
    replacement_release(&writing->output);
    step_finder_close(writing->finder);
    series_walk_close(writing->walk);
}

static bool next_series(struct writing *writing, const struct series **series, struct error *err)
{
    if (signals_received())
        return error_set(err, "the report was interrupted");
    return series_walk_next(writing->walk, series, err);
}

static char *label_of(const char *suite, const char *benchmark, const struct machine *machine)
{
    return alloc_format("%s / %s on %s", suite, benchmark, machine->name);
}

/* Thinning is fair only if every series' length is known first. */
static bool survey(struct writing *writing, struct error *err)
{
    AUTO(series_sizes) sizes = {0};
    const struct series *series = NULL;
    bool ok;
    while ((ok = next_series(writing, &series, err)) && series) {
        struct series shown = series_since(series, writing->page.first_commit);
        series_sizes_add(&sizes, &shown);
        string_list_add_owned(&writing->charted, label_of(series->key.suite, series->key.benchmark,
                                                          &series->key.machine));
        if (!string_list_contains(&writing->suites, series->key.suite))
            string_list_add(&writing->suites, series->key.suite);
    }
    size_t most = writing->request->most_points;
    writing->page.allowance = series_sizes_share_out(&sizes, most ? most : USUAL_MOST_POINTS);
    series_walk_rewind(writing->walk);
    return ok;
}

static bool write_series(struct writing *writing, struct error *err)
{
    const struct series *series = NULL;
    bool ok;
    while ((ok = next_series(writing, &series, err)) && series) {
        AUTO(steps) steps = {0};
        if (!step_finder_find(writing->finder, series, &steps, err))
            return false;
        history_html_add(&writing->page, series, &steps);
        if (!replacement_write(&writing->output, &writing->buffer, err))
            return false;
    }
    return ok;
}

/* Such as one that has never worked, which must not look as if it did not exist. */
static bool list_uncharted(struct writing *writing, struct store *store, struct string_list *labels,
                           struct error *err)
{
    const struct history_filter *filter = &writing->request->filter;
    AUTO(tracks) tracks = {0};
    if (filter->metrics && filter->metrics->count)
        return true;
    if (!filter_tracks(store, filter, &tracks, err))
        return false;
    string_list_sort_unique(&writing->charted);
    FOR_EACH (track, tracks.items, tracks.count) {
        AUTO_FREE char *label = label_of(track->suite, track->benchmark, &track->machine);
        if (!string_list_find_sorted(&writing->charted, label))
            string_list_add(labels, label);
    }
    string_list_sort_unique(labels);
    return true;
}

static char *choose_title(const struct writing *writing)
{
    if (writing->request->title)
        return alloc_string(writing->request->title);
    if (!writing->suites.count || writing->suites.count > MOST_SUITES_NAMED)
        return alloc_string("Benchmarks");
    AUTO_FREE char *names = string_list_join(&writing->suites, ", ");
    const char *repository = writing->request->filter.repository;
    AUTO_FREE char *project = repository ? project_name(repository, true) : NULL;
    if (writing->suites.count == 1)
        alloc_replace(&names, wording_suite(names, project));
    return alloc_format("Benchmarks: %s", names);
}

static bool choose_commit_url(const struct html_export_request *request, char **url,
                              struct error *err)
{
    if (string_equal(request->commit_url, HTML_EXPORT_NO_LINKS))
        return true;
    if (request->commit_url)
        return (*url = commit_url_from(request->commit_url)) ||
               error_set(err, "--commit-url takes a repository's address, a URL such as "
                              "https://example.org/repo/commit/" COMMIT_URL_PLACE
                              ", or " HTML_EXPORT_NO_LINKS);
    *url = commit_url_of_remote(request->filter.repository, request->remote);
    return true;
}

/* The one that came with imported history, if no two of the page's suites disagree. */
static bool recall_commit_url(struct store *store, const struct writing *writing, char **url,
                              struct error *err)
{
    FOR_EACH (suite, writing->suites.items, writing->suites.count) {
        AUTO_FREE char *name = alloc_format(COMMIT_URL_SETTING "%s", *suite);
        AUTO_FREE char *stored = NULL;
        if (!store_get_setting(store, name, &stored, err))
            return false;
        AUTO_FREE char *checked = stored ? commit_url_from(stored) : NULL;
        if (checked && *url && !string_equal(checked, *url)) {
            alloc_replace(url, NULL);
            break;
        }
        if (checked)
            alloc_replace(url, alloc_string(checked));
    }
    if (!*url && writing->request->observer)
        observer_note(writing->request->observer, NOTE_STEP,
                      "no git remote leads to a web page, so commits are not linked; --commit-url "
                      "names one");
    return true;
}

static void say_what_is_left_out(const struct writing *writing)
{
    struct observer *observer = writing->request->observer;
    const struct history_html *page = &writing->page;
    if (observer && page->downsampled_count)
        observer_note(observer, NOTE_WARNING,
                      "%s of %s series were thinned, so that the page opens quickly; `report "
                      "--max-points 0` keeps every point",
                      number_grouped((double)page->downsampled_count, 0).text,
                      number_grouped((double)page->series_count, 0).text);
    if (observer && page->line->left_out)
        observer_note(observer, NOTE_STEP, "left out: %zu measured commit%s on other branches",
                      page->line->left_out, page->line->left_out == 1 ? "" : "s");
}

bool html_export_write(struct store *store, const struct html_export_request *request,
                       const char *path, struct error *err)
{
    AUTO_FREE char *commit_url = NULL;
    AUTO(writing) writing = {.request = request};
    if (!choose_commit_url(request, &commit_url, err) ||
        !(writing.walk = series_walk_open(store, &request->filter, err)))
        return false;
    const struct commit_line *line = series_walk_line(writing.walk);
    writing.finder =
        step_finder_open(store, request->filter.repository, line, request->config, err);
    if (!writing.finder)
        return false;
    writing.page = (struct history_html){.out = &writing.buffer, .line = line};
    if (request->commits && request->commits < line->count)
        writing.page.first_commit = line->count - request->commits;
    if (line->by_ancestry &&
        !git_line_tags(request->filter.repository, line, &writing.page.tags, err))
        return false;
    if (!survey(&writing, err) ||
        !(commit_url || request->commit_url ||
          recall_commit_url(store, &writing, &commit_url, err)) ||
        !replacement_begin(&writing.output, path, err))
        return false;
    writing.page.commit_url = commit_url;
    AUTO_FREE char *title = choose_title(&writing);
    history_html_begin(&writing.page, title);
    AUTO(string_list) uncharted = {0};
    if (!write_series(&writing, err) || !list_uncharted(&writing, store, &uncharted, err))
        return false;
    history_html_end(&writing.page, &uncharted);
    say_what_is_left_out(&writing);
    return replacement_write(&writing.output, &writing.buffer, err) &&
           replacement_finish(&writing.output, err);
}
