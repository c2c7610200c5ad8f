/* The build tools are not asked: even a dry run of make runs some of the project's commands, CMake
 * must configure first, and Cargo and Go may fetch a toolchain. */
#include "harness/config/manifest.h"

#include <pcre2.h>
#include <string.h>

#include "core/base/text.h"

/* Parts of patterns. A manifest may have a BOM, CRLF line ends, and comments after #. */
#define LINE "^(?:\\xef\\xbb\\xbf)?+"
#define WORD "[\\h\"']*([^\\s\"';#]*)"
#define TOML_KEY LINE "\\h*\\Q%s\\E.*+\\n(?:(?!\\h*\\[).*+\\n)*?\\h*%s\\h*=" WORD
/* Not an indented call, as one inside an if() would be. */
#define CMAKE_CALL                                                                                 \
    LINE "(?i:%s)\\h*\\((?!.*(?:IMPORTED|EXCLUDE_FROM_ALL))(?:\\s|#.*)*+\"?([^\\s\"#;)]*)"
/* What follows a rule's first target, up to its prerequisites. */
#define MAKE_COLON "(?=[\\h:])[^:=%%#\\n]*+:++(?![^#\\n]*=)"

enum { MOST_INDIRECTIONS = 4 };

/* The first group of the pattern's first match, or NULL. `text` may be NULL. */
PRINTF_LIKE(2, 3) static char *find(const char *text, const char *pattern_format, ...)
{
    FORMATTED(pattern, pattern_format);
    int code;
    PCRE2_SIZE offset;
    pcre2_code *regex = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_MULTILINE,
                                      &code, &offset, NULL);
    pcre2_match_data *match = pcre2_match_data_create(2, NULL);
    bool found = text && pcre2_match(regex, (PCRE2_SPTR)text, strlen(text), 0, 0, match, NULL) == 2;
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(match);
    char *group = found ? alloc_substring(text + ends[2], ends[3] - ends[2]) : NULL;
    pcre2_match_data_free(match);
    pcre2_code_free(regex);
    return group;
}

char *manifest_cargo_program(const struct starter_project *project)
{
    char *name = find(project->manifest, TOML_KEY, "[package]", "default-run");
    AUTO_FREE char *optional = find(project->manifest, TOML_KEY, "[[bin]]", "required-features");
    if (!name && !optional)
        name = find(project->manifest, TOML_KEY, "[[bin]]", "name");
    if (!name && !optional && string_list_contains(project->files, STARTER_RUST_MAIN))
        name = find(project->manifest, TOML_KEY, "[package]", "name");
    return name;
}

/* The last part of the module's path, but for a version, as in tool/v2. */
char *manifest_go_program(const struct starter_project *project)
{
    AUTO_FREE char *path = find(project->manifest, LINE "module" WORD);
    return string_list_contains(project->files, "main.go")
               ? find(path, "(?:^|/)([^/]*)(?:/v\\d*)?$")
               : NULL;
}

char *manifest_cmake_program(const struct starter_project *project)
{
    AUTO_FREE char *moved = find(project->manifest, "OUTPUT_(NAME|DIRECTORY|PATH)");
    AUTO_FREE char *target = moved ? NULL : find(project->manifest, CMAKE_CALL, "add_executable");
    if (string_equal(target, "${PROJECT_NAME}") || string_equal(target, "${CMAKE_PROJECT_NAME}"))
        return find(project->manifest, CMAKE_CALL, "project");
    return alloc_string(target);
}

/* With a leading $(VARIABLE) replaced by the first word of its value. */
static char *make_expand(const char *makefile, const char *written)
{
    char *word = alloc_string(written);
    for (int i = 0; i < MOST_INDIRECTIONS; i++) {
        AUTO_FREE char *name = find(word, "^\\$[({]([^)}]+)[)}]");
        AUTO_FREE char *value = name ? find(makefile, LINE "\\Q%s\\E\\h*[:?=]+" WORD, name) : NULL;
        if (value)
            alloc_replace(&word, alloc_format("%s%s", value, word + strlen("$()") + strlen(name)));
    }
    return word;
}

/* From the first rule's target, which is what plain `make` builds, down through first prerequisites
 * to one that is linked. */
char *manifest_make_program(const struct starter_project *project)
{
    const char *makefile = project->manifest;
    AUTO_FREE char *written = find(makefile, LINE " *+([^\\s.:=%%#][^\\s:=%%#]*+)" MAKE_COLON);
    for (int i = 0; written && i < MOST_INDIRECTIONS; i++) {
        AUTO_FREE char *target = make_expand(makefile, written);
        if (!*target || strchr(target, '.'))
            break; /* a suffix means a library, an object or a document */
        AUTO_FREE char *variable = find(makefile, LINE "(\\w++)\\h*[:?=]+\\h*\\Q%s\\E\\s", target);
        AUTO_FREE char *spellings = alloc_format("(?:\\Q%s\\E|\\Q%s\\E|\\$[({]%s[)}])", written,
                                                 target, string_or_empty(variable));
        AUTO_FREE char *rule =
            find(makefile, LINE " *+%s" MAKE_COLON "(.*(?:\\n(?:[\\t#\\r].*|$))*+)", spellings);
        AUTO_FREE char *link = find(
            rule, "^(?!.* -c |.* -shared)[^#\\n]*? -o [\\h\"']*(\\$@|%s)(?![^\\s\"';])", spellings);
        AUTO_FREE char *source = alloc_format("%s.c", target);
        bool built_in_rule_links =
            !(rule && strstr(rule, "\n\t")) && string_list_contains(project->files, source);
        if (link || built_in_rule_links)
            return alloc_string(target);
        alloc_replace(&written, find(rule, "\\A" WORD));
    }
    return NULL;
}
