/* Whatever a project's files hold, `init` writes a config that is valid but for its blanks. The
 * input's first byte picks a kind of project, whose manifest and source both get the rest. */
#include <stdio.h>
#include <string.h>

#include "adapters/os/files.h"
#include "harness/config/config.h"
#include "harness/init/starter.h"
#include "tests/fuzz/fuzzer.h"

#define ROOT "init-project"

static const char *const manifests[] = {"Makefile",     "CMakeLists.txt", "meson.build",
                                        "Cargo.toml",   "go.mod",         "pyproject.toml",
                                        "package.json", "pom.xml",        "build.gradle"};
static const char *const sources[] = {"app.c",   "app.c",   "app.c",     "main.rs",  "main.go",
                                      "main.py", "main.js", "Main.java", "Main.java"};

static void put(const char *name, const uint8_t *bytes, size_t length)
{
    AUTO_FREE char *path = path_join(ROOT, name);
    AUTO(text) content = {0};
    text_append_bytes(&content, bytes, length);
    struct error err;
    if (!file_write(path, &content, &err))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct error err;
    if (!length || !tree_remove(ROOT, &err) || !folder_make(ROOT, &err))
        return 0;
    size_t kind = (uint8_t)(bytes[0] - '0') % COUNT_OF(manifests);
    put(manifests[kind], bytes + 1, length - 1);
    put(sources[kind], bytes + 1, length - 1);
    AUTO(survey) survey = {0};
    AUTO(starter) starter = {0};
    if (!survey_take(&survey, ROOT, false, "", &err))
        abort();
    starter_write(&survey, &starter);
    AUTO_FREE char *filled = pattern_replace(starter.yaml.data, CONFIG_BLANK, "filled");
    AUTO(config) config = {0};
    if (!config_parse(&config, "benchreg.yaml", filled, strlen(filled), &err)) {
        fprintf(stderr, "%s\n%s", err.message, filled);
        abort();
    }
    return 0;
}
