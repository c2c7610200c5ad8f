#include "adapters/os/tuning.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"

enum { JOURNAL_WAIT_S = 10 };

static const struct knob {
    const char *pattern;
    const char *steady;
} knobs[] = {
    {"cpufreq/policy*/scaling_governor", "performance"},
    {"cpufreq/boost", "0"},
    {"intel_pstate/no_turbo", "1"},
};

/* A policy stays in sysfs when all its CPUs are offline, as with SMT off, and answers EBUSY. */
static bool is_offline(const char *path)
{
    AUTO_FREE char *value = file_read_value("%s", path);
    return !value && errno == EBUSY;
}

/* Adds PATH=VALUE for each knob that there is, with the value that holds the speed steady. */
static void list_knobs(const char *root, struct string_list *settings)
{
    FOR_EACH (knob, knobs, COUNT_OF(knobs)) {
        AUTO_FREE char *pattern = alloc_format("%s/sys/devices/system/cpu/%s", root, knob->pattern);
        glob_t found = {0};
        glob(pattern, 0, NULL, &found);
        FOR_EACH (path, found.gl_pathv, found.gl_pathc)
            if (!is_offline(*path))
                string_list_assign(settings, *path, knob->steady);
        globfree(&found);
    }
}

static char *path_of(const char *setting)
{
    return alloc_substring(setting, (size_t)(strrchr(setting, '=') - setting));
}

/* Turns every knob that `values` names. Only knobs are written, whatever a journal says. */
static bool turn_knobs(const char *root, const struct string_list *values, struct error *err)
{
    AUTO(string_list) settings = {0};
    list_knobs(root, &settings);
    bool ok = true;
    FOR_EACH (setting, settings.items, settings.count) {
        AUTO_FREE char *path = path_of(*setting);
        AUTO_FREE char *now = file_read_value("%s", path);
        const char *wanted = string_list_value(values, path);
        if (!wanted || string_equal(now, wanted))
            continue;
        AUTO(text) line = {0};
        text_printf(&line, "%s\n", wanted);
        ok &= file_write(path, &line, err);
    }
    return ok;
}

/* A reboot resets the knobs, and machines may share the folder, so it is named for the boot. */
static char *journal_path(const char *root, const char *folder)
{
    AUTO_FREE char *boot = file_read_value("%s/proc/sys/kernel/random/boot_id", root);
    return alloc_format("%s/untuned-%s", folder, boot ? boot : "");
}

static bool restore(const char *root, const char *journal, struct error *err)
{
    AUTO_FREE char *lines = file_read_value("%s", journal);
    AUTO(string_list) values = {0};
    string_list_split(&values, lines, lines ? strlen(lines) : 0, '\n');
    return turn_knobs(root, &values, err) && tree_remove(journal, err);
}

/* The guardian of a benchreg that has just died holds it for a moment. */
static bool lock_journal(const char *journal, int *lock, struct error *err)
{
    AUTO_FREE char *path = alloc_format("%s.lock", journal);
    for (double until_s = clock_now_s() + JOURNAL_WAIT_S; file_try_lock(path, lock, err);) {
        if (*lock >= 0)
            return true;
        if (clock_now_s() > until_s || !clock_sleep(0.02))
            return error_set(err, "another benchreg is holding the CPUs' settings");
    }
    return false;
}

bool tuning_recover(const char *root, const char *folder, bool *found, struct error *err)
{
    AUTO_FREE char *journal = journal_path(root, folder);
    AUTO_CLOSE int lock = -1;
    *found = false;
    if (!file_exists(journal))
        return true;
    if (!lock_journal(journal, &lock, err))
        return false;
    *found = file_exists(journal);
    return restore(root, journal, err);
}

__attribute__((noreturn)) static void guard(const char *root, const char *journal, int lifeline)
{
    /* Out of reach of what ends benchreg's process group. */
    setsid();
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    char nothing;
    struct error ignored; /* the journal then stays, and the next benchreg says so */
    _exit(read(lifeline, &nothing, 1) == 0 && restore(root, journal, &ignored) ? 0 : 1);
}

static bool start_guardian(struct tuning *tuning, const char *root, const char *journal,
                           struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set_errno(err, "cannot make a pipe");
    pid_t guardian = fork();
    if (guardian == 0) {
        close(ends[1]);
        guard(root, journal, ends[0]);
    }
    if (guardian < 0) {
        error_set_errno(err, "cannot start a process");
        close(ends[1]);
    } else {
        *tuning = (struct tuning){guardian, ends[1]};
    }
    close(ends[0]);
    return guardian > 0;
}

bool tuning_apply(struct tuning *tuning, const char *root, const char *folder, struct error *err)
{
    AUTO(string_list) steady = {0};
    list_knobs(root, &steady);
    if (!steady.count)
        return error_set(err, "this machine exposes no frequency scaling");
    AUTO_FREE char *journal = journal_path(root, folder);
    AUTO_CLOSE int lock = -1; /* the guardian inherits it */
    if (!folder_make(folder, err) || !lock_journal(journal, &lock, err) ||
        !restore(root, journal, err))
        return false;
    AUTO(text) before = {0};
    FOR_EACH (setting, steady.items, steady.count) {
        AUTO_FREE char *path = path_of(*setting);
        AUTO_FREE char *value = file_read_value("%s", path);
        if (!value)
            return error_set_errno(err, "cannot read %s", path);
        text_printf(&before, "%s=%s\n", path, value);
    }
    return file_write(journal, &before, err) && start_guardian(tuning, root, journal, err) &&
           turn_knobs(root, &steady, err);
}

void tuning_release(struct tuning *tuning)
{
    if (!tuning->guardian)
        return;
    close(tuning->lifeline);
    while (waitpid(tuning->guardian, NULL, 0) < 0 && errno == EINTR)
        continue;
    *tuning = (struct tuning){0};
}
