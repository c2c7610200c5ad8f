/* Maven, Gradle and plain javac: JMH's benchmarks, or a class that has a main method. The JVM is
 * started directly, since through the build tool that tool would be measured. */
#include <string.h>

#include "adapters/os/files.h"
#include "harness/init/plan.h"

#define SOURCES "\\.(?:java|kt)$"
#define INPUT                                                                                      \
    "\\bmain\\s*\\((?:final\\s+)?String[\\[\\].\\s]+(\\w+)(?s:.*?)\\b\\1\\b|\\bmain\\(args\\b|"    \
    "System\\.in\\b|\\breadL(?:ine|n)\\(\\)|ServerSocket|HttpServer"
#define JMH_IMPORT "org\\.openjdk\\.jmh\\.annotations"
/* A run is one sample, and benchreg repeats it. JMH's own defaults take minutes. */
#define JMH_OPTIONS                                                                                \
    " -f 1 -wi 3 -w 300ms -i 3 -r 300ms -foe true -rf json -rff \"$TMPDIR/jmh.json\""
#define MAIN_ADVICE "a class whose main method uses the project, and its arguments"

static void find_mains(const struct plan *plan, struct string_list *files)
{
    plan_grep(plan, "\\A(?!(?:.*/)?src/test/).*" SOURCES,
              "\\bstatic\\h+void\\h+main\\h*\\(|^fun main\\(", files);
}

static struct candidate *add_main(struct plan *plan, const char *file, const char *class_path)
{
    const char *package = plan_find(plan, plan_read(plan, "%s", file), "^package\\h+([\\w.]+)");
    const char *name = plan_find(plan, file, "([^/]*)\\.\\w+$");
    const char *class = plan_word(plan, "%s%s%s%s", string_or_empty(package), package ? "." : "",
                                  name, string_ends_with(file, ".kt") ? "Kt" : "");
    /* The folders of its package, such as com/example, say nothing of what it is for. */
    const char *module = plan_find(plan, file, "\\A((?:.*/)?)src/");
    struct candidate *program =
        plan_add(plan, name, plan_format(plan, "%s%s", string_or_empty(module), name),
                 plan_format(plan, "java -cp %s %s", plan_word(plan, "%s", class_path), class));
    program->may_be_demo = !pattern_matches(name, "(?:Main|App|Application|Cli|CLI)\\z");
    return program;
}

static void note_default(struct candidate *program, const char *manifest)
{
    program->is_default =
        pattern_matches(manifest, "(?i:main-?Class).*\\b\\Q%s\\E(?:Kt)?\\b", program->name);
}

static struct candidate *add_jmh(struct plan *plan, const char *module, const char *file,
                                 const char *start)
{
    struct candidate *suite = plan_add(plan, plan_name_of(plan, module), file,
                                       plan_format(plan, "java %s" JMH_OPTIONS, start));
    suite->results = "jmh";
    suite->results_file = "$TMPDIR/jmh.json";
    return suite;
}

/* A wrapper that was committed from Windows is not executable. */
static const char *tool(struct plan *plan, const char *wrapper, const char *installed)
{
    if (!plan_has(plan, "%s", wrapper))
        return installed;
    bool runs = path_is_executable(plan_format(plan, "%s%s", plan->path, wrapper));
    return plan_format(plan, "%s%s", runs ? "./" : "bash ", wrapper);
}

/* Whether its pom.xml, or one above that, names any beyond those for tests. */
static bool has_dependencies(struct plan *plan, const char *module)
{
    const char *poms =
        plan_format(plan, "%s%s", plan_read(plan, "pom.xml"), plan_read(plan, "%spom.xml", module));
    return pattern_matches(poms, "(?s)<dependency>(?:(?!<scope>(?:test|import)<).)*?</dependency>");
}

/* Never `install`, which would put one revision's jars where the others find them. */
static const char *maven_build(struct plan *plan, const char *module, bool with_dependencies)
{
    return plan_format(
        plan, "%s -B -q%s%s %s", tool(plan, "mvnw", "mvn"), *module ? " -am -pl " : "",
        *module ? plan_word(plan, "%.*s", (int)strlen(module) - 1, module) : "",
        with_dependencies ? "-DskipTests package dependency:copy-dependencies" : "compile");
}

static const char *maven_class_path(struct plan *plan, const char *module, bool with_dependencies)
{
    return with_dependencies
               ? plan_format(plan, "%starget/classes:%starget/dependency/*", module, module)
               : plan_format(plan, "%starget/classes", module);
}

static void propose_maven(struct plan *plan)
{
    AUTO(string_list) files = {0};
    plan_grep(plan, SOURCES, JMH_IMPORT, &files);
    FOR_EACH (file, files.items, files.count) {
        const char *module = string_or_empty(plan_owner_of(plan, *file, "pom.xml"));
        const char *tests =
            strstr(*file, "src/test/") ? plan_format(plan, "%starget/test-classes:", module) : "";
        const char *start =
            plan_format(plan, "-cp %s org.openjdk.jmh.Main",
                        plan_word(plan, "%s%s", tests, maven_class_path(plan, module, true)));
        string_list_add(&add_jmh(plan, module, *file, start)->build,
                        maven_build(plan, module, true));
    }
    string_list_release(&files);
    find_mains(plan, &files);
    FOR_EACH (file, files.items, files.count) {
        const char *module = string_or_empty(plan_owner_of(plan, *file, "pom.xml"));
        bool needy = has_dependencies(plan, module);
        struct candidate *program = add_main(plan, *file, maven_class_path(plan, module, needy));
        note_default(program, plan_read(plan, "%spom.xml", module));
        string_list_add(&program->build, maven_build(plan, module, needy));
    }
    bool needy = has_dependencies(plan, "");
    const char *command = plan_format(plan, "java -cp %s " CONFIG_BLANK,
                                      plan_word(plan, "%s", maven_class_path(plan, "", needy)));
    string_list_add(&plan_add_stand_in(plan, command, MAIN_ADVICE)->build,
                    maven_build(plan, "", needy));
}

/* A daemon would outlive the build, and take CPU time from what is measured. */
static const char *gradle_build(struct plan *plan, const char *module, const char *task)
{
    return plan_format(plan, "%s --no-daemon -q%s%s %s", tool(plan, "gradlew", "gradle"),
                       *module ? " -p " : "", *module ? plan_word(plan, "%s", module) : "", task);
}

static const char *gradle_module(struct plan *plan, const char *file)
{
    return string_or_empty(plan_find(plan, file, "\\A((?:.*?/){0,1}?)src/"));
}

static const char *gradle_classes(struct plan *plan, const char *module)
{
    return plan_format(plan, "%sbuild/classes/java/main:%sbuild/resources/main", module, module);
}

/* Jars are copied, because their folder and names may follow those of the checkout. */
static void gradle_collect(struct plan *plan, struct candidate *candidate, const char *module,
                           const char *task, const char *jars, const char *place)
{
    string_list_add(&candidate->build, MAKE_BUILD_FOLDER);
    string_list_add(&candidate->build, gradle_build(plan, module, task));
    string_list_printf(&candidate->build, "rm -rf %s && cp -r %s/%s %s", place,
                       plan_word(plan, "%sbuild", module), jars, place);
}

static void propose_gradle(struct plan *plan)
{
    AUTO(string_list) files = {0};
    plan_grep(plan, "(?:^|/)src/jmh/.*" SOURCES, JMH_IMPORT, &files);
    FOR_EACH (file, files.items, files.count) {
        const char *module = gradle_module(plan, *file);
        const char *jar =
            plan_word(plan, BUILD_FOLDER "/%sjmh.jar", plan_replace(plan, module, "/", "-"));
        gradle_collect(plan, add_jmh(plan, module, *file, plan_format(plan, "-jar %s", jar)),
                       module, "jmhJar", "libs/*-jmh.jar", jar);
    }
    string_list_release(&files);
    find_mains(plan, &files);
    FOR_EACH (file, files.items, files.count) {
        const char *module = gradle_module(plan, *file);
        const char *script = plan_format(plan, "%s%s", plan_read(plan, "%sbuild.gradle", module),
                                         plan_read(plan, "%sbuild.gradle.kts", module));
        bool installs = pattern_matches(
            script, "[\"']application[\"']|^\\h*application\\b|\\{\\h*application\\b");
        struct candidate *program =
            add_main(plan, *file, installs ? BUILD_FOLDER "/lib/*" : gradle_classes(plan, module));
        note_default(program, script);
        if (installs)
            gradle_collect(plan, program, module, "installDist", "install/*/lib",
                           BUILD_FOLDER "/lib");
        else
            string_list_add(&program->build, gradle_build(plan, module, "classes"));
    }
    const char *command = plan_format(plan, "java -cp %s " CONFIG_BLANK, gradle_classes(plan, ""));
    string_list_add(&plan_add_stand_in(plan, command, MAIN_ADVICE)->build,
                    gradle_build(plan, "", "classes"));
}

static void propose_javac(struct plan *plan)
{
    string_list_add(&plan->build, MAKE_BUILD_FOLDER);
    string_list_add(&plan->build,
                    "find . -name '*.java' ! -path '*/test/*' -exec javac -g -d " BUILD_FOLDER
                    " {} +");
    AUTO(string_list) files = {0};
    find_mains(plan, &files);
    FOR_EACH (file, files.items, files.count)
        add_main(plan, *file, BUILD_FOLDER);
    plan_add_stand_in(plan, "java -cp " BUILD_FOLDER " " CONFIG_BLANK, MAIN_ADVICE);
}

const struct project_kind maven_kind = {"Maven",    "pom\\.xml", SOURCES,      INPUT,
                                        "<module>", "maven",     propose_maven};
const struct project_kind gradle_kind = {"Gradle",        "(?:build|settings)\\.gradle(?:\\.kts)?",
                                         SOURCES,         INPUT,
                                         "\\binclude\\b", "gradle",
                                         propose_gradle};
const struct project_kind javac_kind = {
    "Java", NULL, "\\.java$", INPUT, .image = "eclipse-temurin", .propose = propose_javac};
