#include "adapters/sampler/perf_records.h"

#include <string.h>
#include <unistd.h>

/* Records are made of 64-bit words. These are the first of a sample. */
enum { WORD_HEADER, WORD_IP, WORD_IDS, WORD_TIME, WORD_PERIOD, WORD_CHAIN_DEPTH, WORD_CHAIN };
enum { WORD = sizeof(uint64_t) };

#define OUR_ABI (sizeof(void *) == 8 ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32)

#ifdef __x86_64__
/* The kernel's order is ax, bx, cx, dx, si, di, bp, sp, ip, seven that we skip, and r8 to r15. */
#define REGISTER_MASK 0xff01ffu
static int dwarf_number(int position)
{
    static const int first[] = {0, 3, 2, 1, 4, 5, REGISTER_FP, REGISTER_SP, REGISTER_PC};
    return position < (int)COUNT_OF(first) ? first[position] : position - 1;
}
#else
#define REGISTER_MASK ((UINT64_C(1) << REGISTER_COUNT) - 1)
static int dwarf_number(int position)
{
    return position;
}
#endif

uint64_t perf_records_register_mask(void)
{
    return REGISTER_MASK;
}

/* A record in its ring, whose end it may wrap around. */
struct wrapped {
    const uint64_t *ring;
    size_t ring_words;
    size_t start;
};

static uint64_t word_of(const struct wrapped *record, size_t position)
{
    return record->ring[(record->start + position) & (record->ring_words - 1)];
}

/* The kernel leaves room for the largest stack, and says in the last word how much it filled. */
static size_t words_in_use(const struct wrapped *record, size_t words)
{
    size_t at = WORD_CHAIN + (size_t)word_of(record, WORD_CHAIN_DEPTH);
    if (at >= words || word_of(record, at) == PERF_SAMPLE_REGS_ABI_NONE)
        return words;
    at += 1 + REGISTER_COUNT;
    return at + 1 + (word_of(record, at) ? (size_t)word_of(record, words - 1) / WORD : 0);
}

void perf_records_gather(struct perf_event_mmap_page *ring, size_t data_bytes,
                         struct ring_reader *reader)
{
    struct wrapped record = {(const void *)((char *)ring + getpagesize()), data_bytes / WORD, 0};
    /* Plain loads and fences, because ARMv5 has no atomic ones of 64 bits. */
    uint64_t head = *(volatile __u64 *)&ring->data_head;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    struct perf_event_header header;
    for (uint64_t tail = ring->data_tail; (size_t)tail != (size_t)head; tail += header.size) {
        record.start = (size_t)tail / WORD & (record.ring_words - 1);
        memcpy(&header, &record.ring[record.start], sizeof header);
        size_t words = header.size / WORD;
        bool is_sample = header.type == PERF_RECORD_SAMPLE;
        uint64_t time_ns = word_of(&record, is_sample ? WORD_TIME : words - 1);
        if (is_sample)
            words = words_in_use(&record, words);
        uint64_t *copy = ring_reader_add(reader, time_ns, words * WORD);
        size_t before_end = record.ring_words - record.start;
        if (before_end > words)
            before_end = words;
        memcpy(copy, &record.ring[record.start], before_end * WORD);
        memcpy(copy + before_end, record.ring, (words - before_end) * WORD);
    }
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    *(volatile __u64 *)&ring->data_tail = head;
}

struct ids {
    uint32_t pid;
    uint32_t tid;
};

static struct ids ids_of(const uint64_t *words)
{
    struct ids ids;
    memcpy(&ids, words, sizeof ids);
    return ids;
}

static void digest_sample(struct perf_digest *digest, const struct perf_event_header *header,
                          const uint64_t *words, const uint64_t *end)
{
    struct ids ids = ids_of(&words[WORD_IDS]);
    struct sample sample = {
        .pid = ids.pid,
        .tid = ids.tid,
        .time_ns = words[WORD_TIME],
        .cost = (double)words[WORD_PERIOD] * digest->cost_per_event,
        .in_kernel = (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER,
    };
    const uint64_t *chain = &words[WORD_CHAIN];
    const uint64_t *abi = chain + words[WORD_CHAIN_DEPTH];
    if (abi < end && *abi == OUR_ABI) {
        struct registers registers;
        for (int i = 0; i < REGISTER_COUNT; i++)
            registers.values[dwarf_number(i)] = abi[1 + i];
        const uint64_t *bytes = abi + 1 + REGISTER_COUNT + 1;
        struct stack_copy stack = {registers.values[REGISTER_SP], (const unsigned char *)bytes,
                                   (size_t)(end - bytes) * WORD};
        recording_add_unwound(&digest->recording, &sample, &registers, &stack);
        return;
    }
    while (chain < abi && *chain >= PERF_CONTEXT_MAX)
        chain++;
    if (chain < abi)
        recording_add_chain(&digest->recording, &sample, chain, (size_t)(abi - chain));
    else
        recording_add_chain(&digest->recording, &sample, &words[WORD_IP], 1);
}

static void digest_fork(struct recording *recording, const uint64_t *words)
{
    struct {
        uint32_t pid, parent_pid, tid, parent_tid;
    } fork;
    memcpy(&fork, &words[1], sizeof fork);
    const struct task *parent = recording_task(recording, fork.parent_tid);
    memmove(recording_task(recording, fork.tid)->command, parent->command, COMMAND_BYTES);
    if (fork.pid != fork.parent_pid)
        recording_replace_space(recording, fork.pid,
                                address_space_copy(recording_space(recording, fork.parent_pid)));
}

static void digest_command(struct recording *recording, bool is_exec, const uint64_t *words)
{
    struct ids ids = ids_of(&words[1]);
    strncpy(recording_task(recording, ids.tid)->command, (const char *)&words[2],
            COMMAND_BYTES - 1);
    if (is_exec)
        recording_replace_space(recording, ids.pid, NULL);
}

void perf_records_digest(struct perf_digest *digest, const void *record, size_t size)
{
    const uint64_t *words = record;
    struct perf_event_header header;
    memcpy(&header, record, sizeof header);
    struct recording *recording = &digest->recording;
    switch (header.type) {
    case PERF_RECORD_SAMPLE:
        digest_sample(digest, &header, words, words + size / WORD);
        break;
    case PERF_RECORD_MMAP: /* ids, address, length, offset, path */
        address_space_map(recording_space(recording, ids_of(&words[1]).pid), words[2],
                          words[2] + words[3], words[4], (const char *)&words[5]);
        break;
    case PERF_RECORD_COMM:
        digest_command(recording, header.misc & PERF_RECORD_MISC_COMM_EXEC, words);
        break;
    case PERF_RECORD_FORK:
        digest_fork(recording, words);
        break;
    case PERF_RECORD_LOST: /* the event's id, the count */
        digest->lost += words[2];
        break;
    case PERF_RECORD_THROTTLE:
        digest->throttled = true;
        break;
    default:
        break;
    }
}
