#include "harness/cli/completion.h"
#include "harness/cli/manual.h"
#include "harness/cli/subcommand.h"
#include "harness/config/schema.h"

static const struct {
    const char *name;
    void (*write)(struct text *out);
} products[] = {
    {"man", manual_write},     {"bash", completion_bash}, {"zsh", completion_zsh},
    {"fish", completion_fish}, {"schema", config_schema},
};

static bool generate(struct invocation *invocation, struct error *err)
{
    AUTO(text) out = {0};
    FOR_EACH (product, products, COUNT_OF(products))
        if (string_equal(product->name, operand(invocation, 0)))
            product->write(&out);
    if (!out.length)
        return error_set(err, "'%s' is not one of %s", operand(invocation, 0),
                         generate_subcommand.operands);
    return output_write(invocation, &out, err);
}

static const struct flag flags[] = {SHARED_FLAGS("output")};

const struct subcommand generate_subcommand = {
    .syntax = {"generate", .flags = flags},
    .operands = "man|bash|zsh|fish|schema",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Print the man page, a shell's completions, or the config's JSON Schema",
    .details = "`make install` and the Debian package install all of them.\n",
    .examples = "  benchreg generate schema -o benchreg.schema.json\n"
                "  benchreg generate bash\n",
    .run = generate,
};
