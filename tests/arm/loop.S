/* A program with no libc, whose instruction count is known: see instructions() in guest.py.
 * It forks CHILDREN times, each process turns a two-instruction loop TURNS times, and the first
 * waits for the others. */
    .global _start
#ifdef __aarch64__
_start:
    mov x19, #CHILDREN
    mov x20, #CHILDREN
fork:
    cbz x19, work
    mov x0, #17             /* clone(SIGCHLD, 0) */
    mov x1, #0
    mov x8, #220
    svc #0
    sub x19, x19, #1
    cbnz x0, fork
    mov x20, #0
work:
    ldr x0, =TURNS
turn:
    subs x0, x0, #1
    b.ne turn
wait:
    cbz x20, leave
    mov x0, #-1             /* wait4(-1, 0, 0, 0) */
    mov x1, #0
    mov x2, #0
    mov x3, #0
    mov x8, #260
    svc #0
    sub x20, x20, #1
    b wait
leave:
    mov x0, #0              /* exit(0) */
    mov x8, #93
    svc #0
#else
_start:
    ldr r0, =TURNS
turn:
    subs r0, r0, #1
    bne turn
    mov r7, #1              /* exit(0) */
    svc #0
#endif
