#include "adapters/sampler/allocator_frames.h"

#include <regex.h>

enum pattern { RUNTIME_LIBRARY, STANDARD_CODE, HOLDS_CALLBACK, WRAPPER, PATTERN_COUNT };

/* Rust's modules are spelled out, because C++ programs have namespaces `core` and `alloc` too. */
#define RUST_LIBRARY                                                                               \
    "(std|hashbrown|alloc::(alloc|borrow|boxed|collections|ffi|fmt|raw_vec|rc|slice|str|string|"   \
    "sync|vec)|core::(alloc|array|cell|clone|convert|default|fmt|iter|ops|option|ptr|result|"      \
    "slice|str))::"
/* libiberty leaves some of D's names mangled. */
#define D_LIBRARY                                                                                  \
    "((std|rt|object|gc\\.impl)\\.[^(]*\\(|core\\.(internal|memory|lifetime|thread|gc)\\."         \
    "|_d_|_aa[A-Z]|_D(3std|4core|2rt|6object)[0-9_])"

static const char *const patterns[] = {
    [RUNTIME_LIBRARY] = "^lib(c|dl|pthread|gcc_s|stdc\\+\\+|c\\+\\+(abi)?|gfortran)(-[0-9.]+)?\\.so"
                        "|^(benchreg-|ld-|libstd-|libg?druntime|libg?phobos)",
    /* The second is a Rust trait's method for a built-in type, or for any. */
    [STANDARD_CODE] = "^(<&?(mut )?)?" RUST_LIBRARY "|^<[^:]* as (<|" RUST_LIBRARY ")|^<(str|\\[)"
                      "[^:]*>::|^(__rust_|__rdl_|__rg_|__rustc)|^(__gnu_cxx::|operator new)"
                      "|^" D_LIBRARY,
    /* A lambda's or a closure's own code is inlined into these. */
    [HOLDS_CALLBACK] = "::_M_(invoke|run)([ .]|$)|__rust_begin_short_backtrace",
    [WRAPPER] = "((m|c|re|z)alloc|strn?dup|memdup|memalign|aligned_?alloc|"
                "(^|::|\\.)(x|p|l_|ngx_|mem_?|safe_|checked_)?alloc|(::|\\.)(do_|re)?allocate)"
                "(0|2|64|_|_?(n|array|zero|zeroed|raw|rawnn|usable|internal|impl|or_?die|checked|"
                "safe|wrapper|memory))*([(<!].*|(\\.(isra|part|constprop|cold|llvm|lto_priv).*))?$",
};

struct allocator_frames {
    regex_t compiled[PATTERN_COUNT];
};

struct allocator_frames *allocator_frames_new(void)
{
    struct allocator_frames *frames = alloc_zeroed(1, sizeof *frames);
    for (size_t i = 0; i < PATTERN_COUNT; i++)
        if (regcomp(&frames->compiled[i], patterns[i],
                    REG_EXTENDED | REG_NOSUB | (i == WRAPPER ? REG_ICASE : 0)) != 0)
            alloc_failed();
    return frames;
}

static bool matches(const struct allocator_frames *frames, enum pattern pattern, const char *name)
{
    return regexec(&frames->compiled[pattern], name, 0, NULL, 0) == 0;
}

bool allocator_frames_hold(const struct allocator_frames *frames,
                           const struct profile_function *function)
{
    return matches(frames, RUNTIME_LIBRARY, function->module) ||
           (matches(frames, STANDARD_CODE, function->name)
                ? !matches(frames, HOLDS_CALLBACK, function->name)
                : matches(frames, WRAPPER, function->name));
}

void allocator_frames_free(struct allocator_frames *frames)
{
    if (!frames)
        return;
    FOR_EACH (regex, &frames->compiled[0], PATTERN_COUNT)
        regfree(regex);
    free(frames);
}
