#include "harness/cli/subcommand.h"

#include "harness/exchange/unstored.h"

bool subcommand_check_operands(const struct subcommand *subcommand, const char *within,
                               size_t count, struct error *err)
{
    if (count > subcommand->most_operands && subcommand->most_operands == MOST_SIDES)
        return error_set(
            err, "%s takes at most %d sides; compare the rest with the first in another run",
            subcommand->syntax.command, MOST_SIDES);
    return (count >= subcommand->fewest_operands && count <= subcommand->most_operands) ||
           error_set(err, "too %s arguments; the usage is: benchreg %s%s [FLAGS] %s",
                     count > subcommand->most_operands ? "many" : "few", within,
                     subcommand->syntax.command, subcommand->operands);
}

bool subcommand_run(const struct subcommand *subcommand, struct invocation *invocation,
                    struct error *err)
{
    return output_prepare(invocation, err) && subcommand->run(invocation, err) &&
           (!invocation->unstored || error_set(err, UNSTORED_ERROR));
}
