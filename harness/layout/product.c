#include "harness/layout/product.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "adapters/os/disk.h"
#include "adapters/os/files.h"
#include "adapters/os/host.h"
#include "adapters/os/launcher.h"
#include "adapters/os/replacement.h"

#define REFERENCE SIZE_MAX
enum { MOST_KEPT_BYTES = 256 << 20, MOST_LINKS_AT_ONCE = 8 };

struct job {
    struct product *product;
    size_t index; /* of the layout, or REFERENCE */
};

struct running_job {
    struct job job;
    struct link_run run;
    struct child_spec spec;
    struct child_outcome outcome;
};

char *product_layout_path(const struct product *product, size_t index)
{
    return alloc_format("%s/%zu", product->folder, index);
}

/* A benchmark that wrote to one while it was in place has changed its time. */
static bool has_layout(const struct product *product, size_t index)
{
    AUTO_FREE char *path = product_layout_path(product, index);
    struct stat status;
    return stat(path, &status) == 0 && status.st_mode == product->status.st_mode &&
           status.st_mtim.tv_sec == product->status.st_mtim.tv_sec &&
           status.st_mtim.tv_nsec == product->status.st_mtim.tv_nsec;
}

size_t product_most_kept(const struct product *product)
{
    return 1 + (size_t)(MOST_KEPT_BYTES / (product->status.st_size + 1));
}

static void obstruct(struct product *product, const char *format, ...) PRINTF_LIKE(2, 3);
static void obstruct(struct product *product, const char *format, ...)
{
    FORMATTED(why, format);
    if (!product->obstacle)
        product->obstacle = alloc_string(why);
}

static bool give_up(struct product *product, const char *why, struct error *err)
{
    if (disk_explains(why, product->relink.folder))
        return error_refuse(err, DISK_FULL ": cannot relink %s: %s", product->name, why);
    obstruct(product, "relinking %s failed: %.200s", product->name, why);
    return true;
}

static bool explain_failure(const struct running_job *running, struct error *err)
{
    struct product *product = running->job.product;
    AUTO_FREE char *log = file_read_value("%s", running->run.log);
    AUTO(string_list) lines = {0};
    string_list_split(&lines, string_or_empty(log), strlen(string_or_empty(log)), '\n');
    if (running->outcome.report.timed_out) {
        obstruct(product, "linking %s takes over %.3g s", product->name, product->limit_s);
        return true;
    }
    if (lines.count && strstr(lines.items[0], "not defined: -randlayout")) {
        obstruct(product, "this Go is too old to have the linker's -randlayout; use 1.23 or later");
        return true;
    }
    FOR_EACH (line, lines.items, lines.count)
        if (strstr(*line, ": ") && !strstr(*line, "warning") && !string_ends_with(*line, ":"))
            return give_up(product, strstr(*line, ": ") + 2, err);
    AUTO_FREE char *end = child_describe_end(&running->spec, &running->outcome);
    AUTO_FREE char *why = alloc_format("the linker %s", end);
    return give_up(product, why, err);
}

static bool keep_layout(const struct running_job *running, struct error *err)
{
    struct product *product = running->job.product;
    const char *made = running->run.output;
    AUTO_FREE char *path = product_layout_path(product, running->job.index);
    AUTO_FREE char *timing = path_join(product->folder, "link_s");
    AUTO(text) seconds = {0};
    product->link_s = (double)running->outcome.report.usage.wall_ns / 1e9;
    text_printf(&seconds, "%.6f", product->link_s);
    const struct timespec times[] = {product->status.st_atim, product->status.st_mtim};
    if (chmod(made, product->status.st_mode & 07777) != 0 ||
        utimensat(AT_FDCWD, made, times, 0) != 0 || rename(made, path) != 0)
        return error_set_errno(err, "cannot write %s", path);
    return file_replace(timing, &seconds, err);
}

static bool finish_job(const struct running_job *running, struct error *err)
{
    struct product *product = running->job.product;
    const struct binary *original = &product->binary;
    AUTO(binary) made = {0};
    if (!child_exited_with(&running->outcome, 0) || !binary_read(&made, running->run.output))
        return explain_failure(running, err);
    struct error why;
    bool kept = true;
    bool is_reference = running->job.index == REFERENCE;
    if (is_reference ? !string_equal(made.identity, original->identity)
                     : !string_equal(made.interface, original->interface) ||
                           !string_equal(made.run_path, original->run_path))
        obstruct(product, "relinking %s gives another program", product->name);
    else if (is_reference)
        kept = relink_accept_reference(&product->relink, &running->run, &why);
    else if (product->relink.command.linker != LINKER_GO && made.code_bytes <= original->code_bytes)
        obstruct(product, "the linker discards padding in %s", product->name);
    else
        kept = keep_layout(running, &why);
    return kept || give_up(product, why.message, err);
}

static bool prepare_job(struct running_job *running, struct error *err)
{
    struct product *product = running->job.product;
    struct link_run *run = &running->run;
    AUTO_FREE char *folder = alloc_format("%s/linking-%zu", product->folder, running->job.index);
    if (!(running->job.index == REFERENCE
              ? relink_prepare_reference(&product->relink, run, err)
              : relink_prepare_layout(&product->relink, &product->binary, running->job.index,
                                      folder, run, err)))
        return false;
    running->spec = (struct child_spec){.argv = &run->argv,
                                        .env = &run->env,
                                        .cwd = run->cwd,
                                        .stdout_path = run->log,
                                        .stderr_path = run->log,
                                        .timeout_s = product->limit_s};
    return true;
}

static bool run_together(const struct job *jobs, size_t count, struct launcher **launchers,
                         struct error *err)
{
    struct running_job running[MOST_LINKS_AT_ONCE] = {0};
    size_t held = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        struct error why;
        pid_t ignored;
        running[i].job = jobs[i];
        if (jobs[i].product->obstacle)
            continue;
        if (!prepare_job(&running[i], &why)) {
            ok = give_up(jobs[i].product, why.message, err);
            continue;
        }
        if (!launchers[held])
            launchers[held] = launcher_open(err);
        ok = launchers[held] &&
             launcher_hold(launchers[held], &running[i].spec, &running[i].outcome, &ignored, err);
        held += ok;
    }
    ok = ok && launchers_finish(launchers, held, NULL, err);
    FOR_EACH (each, running, count) {
        struct error ignored;
        ok = ok && (!each->spec.argv || finish_job(each, err));
        if (each->run.folder &&
            (each->job.index != REFERENCE || !relink_has_reference(&each->job.product->relink)))
            tree_remove(each->run.folder, &ignored);
        link_run_release(&each->run);
        child_outcome_release(&each->outcome);
    }
    return ok;
}

static bool run_jobs(const struct job *jobs, size_t count, struct error *err)
{
    struct launcher *launchers[MOST_LINKS_AT_ONCE] = {0};
    size_t cpus = (size_t)host_cpu_count();
    size_t width = cpus < MOST_LINKS_AT_ONCE ? cpus : MOST_LINKS_AT_ONCE;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i += width)
        ok = run_together(&jobs[i], count - i < width ? count - i : width, launchers, err);
    FOR_EACH (launcher, launchers, COUNT_OF(launchers))
        launcher_close(*launcher);
    return ok;
}

static void check_beforehand(struct product *product)
{
    const char *lost = relink_lost_input(&product->relink);
    double took_s = product->relink.command.took_s;
    if (lost)
        obstruct(product, "%s was linked from %s, which is gone", product->name, basename(lost));
    /* The build's own link had to share the machine. */
    if (product->limit_s > 0 && took_s > 2 * product->limit_s)
        obstruct(product, "linking %s takes %.3g s", product->name, took_s);
}

struct queue {
    struct job *jobs;
    size_t count;
};

static void queue_release(struct queue *queue)
{
    free(queue->jobs);
}

/* Two copies of a binary may share a folder. */
static void enqueue(struct queue *queue, struct product *product, size_t index)
{
    FOR_EACH (job, queue->jobs, queue->count)
        if (job->index == index &&
            (index == REFERENCE ? string_equal(job->product->relink.folder, product->relink.folder)
                                : string_equal(job->product->folder, product->folder)))
            return;
    *ARRAY_PUSH(queue->jobs, queue->count) = (struct job){product, index};
}

/* Returns whether any is missing. `queue` may be NULL. */
static bool find_missing(struct product *product, size_t first, size_t end, struct queue *queue)
{
    bool any = false;
    for (size_t i = first; !product->obstacle && i < end && i - first < product_most_kept(product);
         i++) {
        if (has_layout(product, i))
            continue;
        any = true;
        if (queue)
            enqueue(queue, product, i);
    }
    return any;
}

bool products_link(struct product *const *products, size_t count, size_t first, size_t end,
                   struct error *err)
{
    AUTO(queue) references = {0};
    AUTO(queue) layouts = {0};
    FOR_EACH (product, products, count)
        if (find_missing(*product, first, end, NULL) &&
            !relink_has_reference(&(*product)->relink)) {
            check_beforehand(*product);
            enqueue(&references, *product, REFERENCE);
        }
    if (!run_jobs(references.jobs, references.count, err))
        return false;
    FOR_EACH (product, products, count)
        if (!references.count ||
            (!(*product)->obstacle && relink_has_reference(&(*product)->relink)))
            find_missing(*product, first, end, &layouts);
    if (!run_jobs(layouts.jobs, layouts.count, err))
        return false;
    FOR_EACH (product, products, count)
        if (find_missing(*product, first, end, NULL)) /* it was left to a copy, which failed */
            obstruct(*product, "relinking %s failed", (*product)->name);
    return true;
}

void product_release(struct product *product)
{
    binary_release(&product->binary);
    relink_release(&product->relink);
    FREE_EACH(product->name, product->folder, product->obstacle);
    *product = (struct product){0};
}
