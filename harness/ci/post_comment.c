#include "harness/ci/post_comment.h"

#include <string.h>
#include <sys/stat.h>

#include "adapters/forge/api.h"
#include "adapters/formats/document/result_document.h"
#include "adapters/os/files.h"
#include "harness/ci/arguments.h"

enum { MOST_RELAYED = 10, MOST_RELAYED_BYTES = 128 << 20 };

void comment_write(const struct job *job, struct pull_request_comment review, size_t most_bytes,
                   struct text *out)
{
    AUTO_FREE char *command = review.result ? arguments_to_repeat(job, review.result) : NULL;
    review.command = command;
    review.job_url = job->forge.job_url;
    /* The workflow that posts a fork's comment has no checkout to ask. */
    review.project = job->forge.repository && strchr(job->forge.repository, '/')
                         ? strrchr(job->forge.repository, '/') + 1
                         : job->invocation->project;
    pull_request_comment_write(&review, most_bytes, out);
}

static bool has_news(const struct result *result)
{
    if (!result)
        return true;
    AUTO(findings) findings = result_findings(result);
    FOR_EACH (row, findings.items, findings.count)
        if (row->accepted)
            return true;
    return result_has(result, VERDICT_FAILED) || result_has(result, VERDICT_REGRESSION) ||
           result_has(result, VERDICT_IMPROVEMENT);
}

static bool is_refused(const struct forge *forge)
{
    return !forge->limited &&
           (forge->status == 401 || forge->status == 403 || forge->status == 404);
}

/* Even a quiet job rewrites its comment, or a regression would be shown after its repair. */
static bool keep(struct job *job, const char *name, const struct pull_request_comment *review,
                 struct error *err)
{
    AUTO(text) body = {0};
    text_printf(&body, "<!-- benchreg: %s -->\n", name);
    comment_write(job, *review, job->forge.kind->api.comment_bytes - body.length, &body);
    bool may_add = job_is(job, "comment", "always") || has_news(review->result);
    if (forge_keep_comment(&job->forge, job->forge.event.pull.number, body.data, may_add, err))
        return true;
    return is_refused(&job->forge) &&
           error_append(err, "; %s", job->forge.kind->advice.no_right_to_comment);
}

static bool is_overtaken(struct job *job)
{
    AUTO(pull) now = {0};
    struct error ignored;
    return job->forge.event.pull.head &&
           forge_get_pull(&job->forge, job->forge.event.pull.number, &now, &ignored) &&
           !string_equal(now.head, job->forge.event.pull.head);
}

void comment_post(struct job *job, const struct pull_request_comment *review)
{
    if (job->forge.event.trigger != TRIGGER_PULL || job_is(job, "comment", "never"))
        return;
    if (is_overtaken(job)) {
        invocation_note(job->invocation, NOTE_STEP,
                        "the %s has moved on, so the comment is left to its newer job",
                        job->forge.kind->pull_name);
        return;
    }
    const struct forge *forge = &job->forge;
    struct error err;
    if (!forge->writer.token)
        error_set(&err, "%s", forge->kind->advice.no_right_to_comment);
    else if (keep(job, job_get(job, "name"), review, &err))
        return;
    bool from_fork = !string_equal(forge->event.pull.source, forge->repository);
    if (from_fork && (!forge->writer.token || is_refused(forge)))
        job_annotate(job, "notice", "%s", forge->kind->advice.no_right_from_fork);
    else
        job_annotate(job, "warning", "the comment was not posted: %s", err.message);
}

static bool read_untrusted(const char *path, const char *name, struct result_document *document,
                           struct error *err)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return error_set(err, "%s is not a plain file", name);
    if (status.st_size > MOST_RELAYED_BYTES)
        return error_set(err, "%s is larger than %d MiB", name, MOST_RELAYED_BYTES >> 20);
    AUTO(text) content = {0};
    if (!file_read(path, MOST_RELAYED_BYTES, &content, err) ||
        !result_document_parse(name, text_string(&content), content.length, document, err))
        return false;
    comparisons_sort_worst_first(&document->result.comparisons);
    return document->result.comparisons.count || error_set(err, "%s holds no verdict", name);
}

static bool relay_one(struct job *job, const char *folder, const char *name, struct error *err)
{
    AUTO_FREE char *file = alloc_format("%s.json", name);
    AUTO_FREE char *path = path_join(folder, file);
    AUTO_FREE char *error_path = alloc_format("%s/%s" ERROR_EXTENSION, folder, name);
    AUTO(result_document) document = {0};
    struct error problem;
    bool usable = !file_exists(error_path);
    if (usable && !read_untrusted(path, file, &document, &problem)) {
        job_annotate(job, "warning", "a saved result cannot be used: %s", problem.message);
        usable = false;
    }
    struct pull_request_comment review = {
        usable ? &document.result : NULL,
        "the pull request's job saved no result that can be read; see its log",
        .aside = "This is as the pull request's own job reported it."};
    return keep(job, name, &review, err);
}

static void list_results(const char *folder, struct string_list *names)
{
    AUTO(string_list) files = {0};
    folder_list(folder, &files);
    FOR_EACH (file, files.items, files.count) {
        const char *dot = strrchr(*file, '.');
        if (!string_equal(dot, ".json") && !string_equal(dot, ERROR_EXTENSION))
            continue;
        AUTO_FREE char *name = alloc_substring(*file, (size_t)(dot - *file));
        AUTO_FREE char *safe = job_safe_name(name);
        if (*name && string_equal(name, safe))
            string_list_add(names, name);
    }
    string_list_sort_unique(names);
}

bool comment_relay(struct job *job, struct error *err)
{
    AUTO_FREE char *folder = job_path(job, INCOMING_FOLDER);
    AUTO(string_list) names = {0};
    list_results(folder, &names);
    if (names.count > MOST_RELAYED)
        return error_set(err, "the run saved %zu results, and the limit is %d", names.count,
                         MOST_RELAYED);
    if (!names.count || job_is(job, "comment", "never")) {
        job_annotate(job, "notice", "there is no result to post");
        return true;
    }
    if (!job->forge.kind->api.find_pull(&job->forge, err))
        return error_prefix(err, "cannot find the pull request");
    if (!job->forge.event.pull.number) {
        job_annotate(job, "notice", "no open pull request is at the commit that was measured");
        return true;
    }
    FOR_EACH (name, names.items, names.count)
        if (!relay_one(job, folder, *name, err))
            return error_prefix(err, "the comment was not posted");
    return true;
}
