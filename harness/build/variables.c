#include "harness/build/variables.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "adapters/os/files.h"

enum { MOST_SCANNED_BYTES = 1 << 20, MOST_DEPTH = 3 };

static const char volatile_names[] =
    /* Shells, terminals and login sessions */
    "_ PWD OLDPWD SHLVL TMPDIR TMP TEMP TERM TERM_* TERMINFO* TERMCAP COLORTERM COLORFGBG COLUMNS "
    "LINES LS_COLORS PS[0-4] PROMPT_COMMAND HIST*SIZE HISTFILE HISTCONTROL WINDOW WINDOWID STY "
    "TMUX "
    "TMUX_* ZELLIJ* KITTY_* ALACRITTY_* WEZTERM_* ITERM_* KONSOLE_* GNOME_* VTE_* WT_* VSCODE_* "
    "GHOSTTY_* TILIX_ID TERMINATOR_* NVIM GIO_LAUNCHED_* P9K_* _P9K_* POSH_* MCFLY_* __MISE_* "
    "STARSHIP_* ATUIN_* DIRENV_* SSH_* GPG_TTY GPG_AGENT_INFO KRB5CCNAME DISPLAY WAYLAND_DISPLAY "
    "XAUTHORITY SESSION_MANAGER DESKTOP_* DBUS_* XDG_SESSION_* XDG_RUNTIME_DIR XDG_SEAT* XDG_VTNR "
    "XDG_ACTIVATION_TOKEN MOTD_SHOWN SUDO_* WSL_INTEROP HOSTNAME INVOCATION_ID JOURNAL_STREAM "
    "SYSTEMD_EXEC_PID MANAGERPID NOTIFY_SOCKET MEMORY_PRESSURE_* PYTEST_CURRENT_TEST "
    /* What git sets for a hook */
    "GIT_AUTHOR_* GIT_COMMITTER_* GIT_REFLOG_ACTION GIT_EDITOR GIT_EXEC_PATH "
    /* CI services and schedulers */
    "GITHUB_* RUNNER_* ACTIONS_* ImageVersion CI_* GITLAB_* BUILDKITE* CIRCLE_* TRAVIS_* DRONE_* "
    "BITBUCKET_* TEAMCITY_* JENKINS_* HUDSON_* JOB_NAME JOB_BASE_NAME JOB_*URL RUN_*_URL BUILD_ID "
    "BUILD_NUMBER BUILD_TAG BUILD_URL BUILD_DISPLAY_NAME EXECUTOR_NUMBER NODE_NAME GIT_COMMIT "
    "GIT_PREVIOUS_* GIT_BRANCH BRANCH_NAME CHANGE_* BUILD_BUILD* BUILD_SOURCE* BUILD_REQUESTED* "
    "CODEBUILD_* SEMAPHORE_* CIRRUS_* APPVEYOR_* "
    "AGENT_* SYSTEM_JOB* SYSTEM_PULLREQUEST_* SYSTEM_*ID TRACEPARENT SLURM* SBATCH_* BENCHREG_* "
    /* Credentials that each job gets anew */
    "*_TOKEN AWS_*KEY*";

static const char ambient_names[] = "PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_* TZ EDITOR "
                                    "VISUAL PAGER MAIL CI XDG_* MAKEFLAGS "
                                    "MFLAGS MAKELEVEL WORKSPACE VIRTUAL_ENV *_proxy *_PROXY";

static const char toolchain_names[] =
    "CC CXX CPP FC DC AR AS LD *CFLAGS CXXFLAGS CPPFLAGS LDFLAGS FFLAGS DFLAGS ASFLAGS LDLIBS LIBS "
    "*CPATH C*_INCLUDE_PATH *LIBRARY_PATH PKG_CONFIG_PATH CMAKE_BUILD_TYPE CMAKE_TOOLCHAIN_FILE "
    "CMAKE_PREFIX_PATH RUSTC *RUSTFLAGS RUSTUP_TOOLCHAIN CARGO_PROFILE_* CARGO_BUILD_TARGET "
    "CARGO_INCREMENTAL GOFLAGS GOARCH GOAMD64 GOARM GOARM64 GOEXPERIMENT GOTOOLCHAIN GOGC GODEBUG "
    "GOMAXPROCS GOMEMLIMIT CGO_* GHCRTS JAVA_HOME *JAVA_OPTIONS JAVA_TOOL_OPTIONS NODE_OPTIONS "
    "NODE_ENV PYTHONOPTIMIZE PYTHONMALLOC PYTHONHASHSEED RUBYOPT LD_PRELOAD MALLOC_* "
    "GLIBC_TUNABLES "
    "OMP_NUM_THREADS";

static const char secret_names[] = "*TOKEN *TOKEN_* *SECRET* *PASSW* *PASSPHRASE* *PASS *_PWD *KEY "
                                   "*KEY_ID *_PAT *AUTH *AUTH_* *CREDENTIAL* *COOKIE* *WEBHOOK*";

static const char build_files[] = "[Mm]akefile GNUmakefile *.mk *.mak CMakeLists.txt meson.build "
                                  "build.rs setup.py SConstruct [Jj]ustfile build.gradle*";

static const char scripts[] = "*.sh *.bash *.py *.pl *.cmake";

/* `globs` are separated by spaces. */
static bool is_among(const char *globs, const char *name, int flags)
{
    AUTO_FREE char *copy = alloc_string(globs);
    for (char *rest = copy, *glob; (glob = strsep(&rest, " "));)
        if (fnmatch(glob, name, flags) == 0)
            return true;
    return false;
}

bool variable_is_volatile(const char *name)
{
    return is_among(volatile_names, name, 0);
}

bool variable_is_ambient(const char *name)
{
    return is_among(ambient_names, name, 0);
}

bool variable_is_of_toolchain(const char *name)
{
    return is_among(toolchain_names, name, 0);
}

bool variable_seems_secret(const char *name)
{
    return is_among(secret_names, name, FNM_CASEFOLD);
}

static void add_names(const char *text, struct string_list *names)
{
    for (const char *at = text; *at;) {
        size_t length = strspn(at, VARIABLE_CHARACTERS);
        if (length && !(length == 1 && *at == '_'))
            string_list_add_owned(names, alloc_substring(at, length));
        at += length ? length : 1;
    }
}

/* The paths are from `root`. It adds the words of a script or build file, which may name more. */
static void scan_file(const char *root, const char *path, struct string_list *names,
                      struct string_list *words)
{
    AUTO_FREE char *full = path_join(root, path);
    AUTO(text) content = {0};
    struct stat status;
    struct error too_large;
    if (stat(full, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    if (!is_among(build_files, basename(path), 0) && !is_among(scripts, path, 0) &&
        !path_is_executable(full))
        return;
    if (!file_read(full, MOST_SCANNED_BYTES, &content, &too_large))
        return;
    add_names(text_string(&content), names);
    command_words(text_string(&content), words);
}

static void scan(const char *root, const char *path, struct string_list *names,
                 struct string_list *words)
{
    AUTO_FREE char *folder = path_join(root, path);
    AUTO(string_list) files = {0};
    scan_file(root, path, names, words);
    folder_list(folder, &files);
    FOR_EACH (file, files.items, files.count) {
        AUTO_FREE char *inner = path_join(path, *file);
        if (is_among(build_files, *file, 0))
            scan_file(root, inner, names, words);
    }
}

void variables_named_by_build(const struct config *config, const char *root,
                              struct string_list *names)
{
    AUTO(string_list) words = {0};
    AUTO(string_list) seen = {0};
    FOR_EACH (step, config->build.items, config->build.count) {
        add_names(step->text, names);
        command_words(step->text, &words);
        string_list_add(&words, ".");
    }
    for (int depth = 0; depth < MOST_DEPTH && words.count; depth++) {
        struct string_list further = {0};
        string_list_sort_unique(&words);
        FOR_EACH (word, words.items, words.count)
            if ((*word)[0] != '/' && !strstr(*word, "..") && !string_list_find_sorted(&seen, *word))
                scan(root, *word, names, &further);
        string_list_extend(&seen, &words);
        string_list_sort_unique(&seen);
        string_list_release(&words);
        words = further;
    }
    string_list_sort_unique(names);
}
