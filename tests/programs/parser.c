/* Stands for the user's program in the manual's examples: it has a function worth annotating. */
static volatile unsigned position;

__attribute__((noinline)) static void next_token(void)
{
    for (int i = 0; i < 1000; i++)
        position += 1;
}

int main(void)
{
    for (int i = 0; i < 5000; i++)
        next_token();
    return 0;
}
