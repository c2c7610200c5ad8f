#include "harness/measure/fork_servers.h"

#include "adapters/os/files.h"

static char *path_of(const struct fork_servers *servers, size_t number)
{
    return alloc_format("%s/server-%zu-%zu", servers->folder, servers->generation, number);
}

static bool start_one(struct fork_servers *servers, const struct child_spec *start)
{
    struct error ignored; /* a fresh start of the harness will meet it again, and say it */
    if (!servers->launcher && !(servers->launcher = launcher_open(&ignored)))
        return false;
    AUTO_FREE char *path = path_of(servers, servers->count);
    AUTO(string_list) env = {0};
    string_list_extend(&env, &servers->env);
    servers->driver->serve(path, servers->count, &env);
    struct child_spec spec = {start->argv,
                              &env,
                              start->cwd,
                              .stdout_path = "/dev/null",
                              .stderr_path = "/dev/null",
                              .timeout_s = start->timeout_s,
                              .fixed_layout = start->fixed_layout,
                              .spare_survivors = true};
    AUTO(child_outcome) outcome = {0};
    if (!launcher_run(servers->launcher, &spec, &outcome, &ignored) ||
        !child_exited_with(&outcome, 0))
        return false;
    AUTO_FREE char *size = file_read_value("%s.size", path);
    servers->bytes = size ? strtod(size, NULL) : 0;
    servers->count += size != NULL;
    return size != NULL;
}

char *fork_servers_get(struct fork_servers *servers, size_t number, const struct child_spec *start)
{
    if (number >= servers->limit)
        return NULL;
    struct string_list env = {0};
    FOR_EACH (variable, start->env->items, start->env->count)
        if (!string_starts_with(*variable, "BENCHREG_"))
            string_list_add(&env, *variable);
    string_list_assign(&env, "TMPDIR", servers->folder);
    /* A warm-up may have shown that the side needs other variables to run its own revision. */
    AUTO_FREE char *now = string_list_join(&env, "\n");
    AUTO_FREE char *then = string_list_join(&servers->env, "\n");
    if (!string_equal(now, then))
        fork_servers_stop(servers);
    string_list_release(&servers->env);
    servers->env = env;
    while (servers->count <= number && servers->count < servers->limit)
        if (!start_one(servers, start))
            servers->limit = servers->count;
    return number < servers->count ? path_of(servers, number) : NULL;
}

void fork_servers_stop(struct fork_servers *servers)
{
    launcher_close(servers->launcher);
    servers->launcher = NULL;
    string_list_release(&servers->env);
    servers->count = 0;
    servers->generation++;
}
