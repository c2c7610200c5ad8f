/* Counts the primes below its argument, by trial division or, given "sieve", by a sieve. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool divides(long divisor, long number)
{
    return number % divisor == 0;
}

static bool is_prime(long number)
{
    for (long divisor = 2; divisor * divisor <= number; divisor++)
        if (divides(divisor, number))
            return false;
    return true;
}

static long count_by_division(long limit)
{
    long count = 0;
    for (long number = 2; number < limit; number++)
        count += is_prime(number);
    return count;
}

static void strike_multiples(bool *struck, long prime, long limit)
{
    for (long multiple = 2 * prime; multiple < limit; multiple += prime)
        struck[multiple] = true;
}

static long count_by_sieve(long limit)
{
    bool *struck = calloc((size_t)limit, sizeof *struck);
    if (!struck)
        abort();
    long count = 0;
    for (long number = 2; number < limit; number++) {
        if (!struck[number]) {
            strike_multiples(struck, number, limit);
            count++;
        }
    }
    free(struck);
    return count;
}

static int usage(void)
{
    fputs("usage: primes division|sieve LIMIT\n", stderr);
    return 2;
}

int main(int argc, char **argv)
{
    long limit = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (limit < 2)
        return usage();
    printf("%ld\n",
           strcmp(argv[1], "sieve") == 0 ? count_by_sieve(limit) : count_by_division(limit));
    return 0;
}
