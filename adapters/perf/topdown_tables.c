/* The models. Events are raw codes, because libpfm4 lacks some and encodes others wrongly. Codes
 * and formulas follow Linux's tools/perf/pmu-events, and Arm's telemetry specifications. */
#include "adapters/perf/topdown_model.h"

#include "core/base/alloc.h"

// clang-format off
#define EVENT(name, code) {name, code, NULL}
#define FORMULA(name, formula) {name, 0, formula}
#define END {NULL, 0, NULL}

/* Most splits measure one child; its sibling is the rest of the parent. */
static const struct topdown_term siblings[] = {
    FORMULA("frontend_bound.bandwidth", "frontend_bound - frontend_bound.latency"),
    FORMULA("bad_speculation.clears", "bad_speculation - bad_speculation.mispredicts"),
    FORMULA("backend_bound.core", "backend_bound - backend_bound.memory"),
    FORMULA("retiring.light", "retiring - retiring.heavy"),
    END,
};

static const struct topdown_term skylake[] = {
    EVENT("clock", 0x3c),                /* CPU_CLK_UNHALTED.THREAD_P */
    EVENT("not_delivered", 0x19c),       /* IDQ_UOPS_NOT_DELIVERED.CORE */
    EVENT("issued", 0x10e),              /* UOPS_ISSUED.ANY */
    EVENT("retired", 0x2c2),             /* UOPS_RETIRED.RETIRE_SLOTS */
    EVENT("recovery", 0x10d),            /* INT_MISC.RECOVERY_CYCLES */
    EVENT("none_delivered", 0x400019c),  /* IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE */
    EVENT("mispredicts", 0xc5),          /* BR_MISP_RETIRED.ALL_BRANCHES */
    EVENT("machine_clears", 0x10401c3),  /* MACHINE_CLEARS.COUNT */
    EVENT("memory_stalls", 0x140014a3),  /* CYCLE_ACTIVITY.STALLS_MEM_ANY */
    EVENT("store_stalls", 0x40a6),       /* EXE_ACTIVITY.BOUND_ON_STORES */
    EVENT("all_stalls", 0x40004a3),      /* CYCLE_ACTIVITY.STALLS_TOTAL */
    EVENT("one_port", 0x2a6),            /* EXE_ACTIVITY.1_PORTS_UTIL */
    EVENT("two_ports", 0x4a6),           /* EXE_ACTIVITY.2_PORTS_UTIL */
    EVENT("macro_fused", 0x4c2),         /* UOPS_RETIRED.MACRO_FUSED */
    EVENT("instructions", 0xc0),         /* INST_RETIRED.ANY_P */
    FORMULA("slots", "4"),
    FORMULA("frontend_bound", "not_delivered / slots"),
    FORMULA("bad_speculation", "(issued - retired + 4 * recovery) / slots"),
    FORMULA("retiring", "retired / slots"),
    FORMULA("backend_bound", "1 - frontend_bound - bad_speculation - retiring"),
    FORMULA("frontend_bound.latency", "4 * none_delivered / slots"),
    FORMULA("bad_speculation.mispredicts",
            "bad_speculation * mispredicts / (mispredicts + machine_clears)"),
    FORMULA("backend_bound.memory",
            "backend_bound * (memory_stalls + store_stalls)"
            " / (all_stalls + one_port + retiring * two_ports + store_stalls)"),
    FORMULA("retiring.heavy", "(retired + macro_fused - instructions) / slots"),
    END,
};

/* A thread has half the slots while its sibling runs. The any-thread events would say so too, but
 * they count other processes, and only root may open them. */
static const struct topdown_term skylake_smt[] = {
    EVENT("alone", 0x23c),               /* CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE */
    EVENT("reference", 0x13c),           /* CPU_CLK_UNHALTED.REF_XCLK */
    FORMULA("slots", "2 * (1 + alone / reference)"),
    END,
};

/* The PERF_METRICS register, which the kernel offers as events in a group that slots leads. */
static const struct topdown_term perf_metrics[] = {
    EVENT("clock", 0x400),               /* TOPDOWN.SLOTS */
    EVENT("td_retiring", 0x8000),
    EVENT("td_bad_spec", 0x8100),
    EVENT("td_fe_bound", 0x8200),
    EVENT("td_be_bound", 0x8300),
    EVENT("td_heavy_ops", 0x8400),
    EVENT("td_br_mispredict", 0x8500),
    EVENT("td_fetch_lat", 0x8600),
    EVENT("td_mem_bound", 0x8700),
    FORMULA("total", "td_retiring + td_bad_spec + td_fe_bound + td_be_bound"),
    FORMULA("dropped", "0"),
    FORMULA("frontend_bound", "td_fe_bound / total - dropped"),
    FORMULA("backend_bound", "td_be_bound / total"),
    FORMULA("retiring", "td_retiring / total"),
    FORMULA("bad_speculation", "1 - frontend_bound - backend_bound - retiring"),
    FORMULA("frontend_bound.latency", "td_fetch_lat / total - dropped"),
    FORMULA("bad_speculation.mispredicts", "td_br_mispredict / total"),
    FORMULA("backend_bound.memory", "td_mem_bound / total"),
    FORMULA("retiring.heavy", "td_heavy_ops / total"),
    END,
};

/* Its register has level 1 only. Level 2 takes Skylake's events where these do not differ. */
static const struct topdown_term ice_lake[] = {
    EVENT("dropped", 0x100d),            /* INT_MISC.UOP_DROPPING */
    EVENT("clears", 0x104010d),          /* INT_MISC.CLEARS_COUNT */
    EVENT("none_delivered", 0x500019c),  /* IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE */
    EVENT("store_stalls", 0x20040a6),    /* EXE_ACTIVITY.BOUND_ON_STORES */
    EVENT("microcode", 0x3079),          /* IDQ.MS_UOPS */
    EVENT("decoded", 0x479),             /* IDQ.MITE_UOPS */
    EVENT("decoder0", 0x156),            /* UOPS_DECODED.DEC0 */
    EVENT("decoder0_cycles", 0x1000156), /* the same, with cmask=1 */
    FORMULA("backend_bound", "td_be_bound / total + 5 * clears"),
    FORMULA("frontend_bound.latency", "5 * none_delivered - dropped"),
    FORMULA("bad_speculation.mispredicts",
            "bad_speculation * mispredicts / (mispredicts + machine_clears)"),
    FORMULA("backend_bound.memory",
            "backend_bound * (memory_stalls + store_stalls)"
            " / (all_stalls + one_port + retiring * two_ports + store_stalls)"),
    FORMULA("retiring.heavy",
            "retired / issued * microcode + retiring * (decoder0 - decoder0_cycles) / decoded"),
    END,
};

static const struct topdown_term golden_cove[] = {
    EVENT("dropped", 0x10ad),            /* INT_MISC.UOP_DROPPING */
    END,
};

static const struct topdown_term zen4[] = {
    EVENT("clock", 0x76),                /* ls_not_halted_cyc */
    EVENT("no_ops", 0x1000001a0),        /* de_no_dispatch_per_slot.no_ops_from_frontend */
    EVENT("stalled", 0x100001ea0),       /* de_no_dispatch_per_slot.backend_stalls */
    EVENT("sibling", 0x1000060a0),       /* de_no_dispatch_per_slot.smt_contention */
    EVENT("dispatched", 0x7aa),          /* de_src_op_disp.all */
    EVENT("retired", 0xc1),              /* ex_ret_ops */
    EVENT("no_ops_cycles", 0x1060001a0), /* no_ops, with cmask=6 */
    EVENT("mispredicts", 0xc3),          /* ex_ret_brn_misp */
    EVENT("resyncs", 0x96),              /* resyncs_or_nc_redirects */
    EVENT("load_not_complete", 0xa2d6),  /* ex_no_retire.load_not_complete */
    EVENT("not_complete", 0x2d6),        /* ex_no_retire.not_complete */
    EVENT("microcode", 0x1000000c2),     /* ex_ret_ucode_ops */
    FORMULA("slots", "6"),
    FORMULA("frontend_bound", "no_ops / slots"),
    FORMULA("bad_speculation", "(dispatched - retired) / slots"),
    FORMULA("backend_bound", "stalled / slots"),
    FORMULA("smt_contention", "sibling / slots"),
    FORMULA("retiring", "retired / slots"),
    FORMULA("frontend_bound.latency", "no_ops_cycles"),
    FORMULA("bad_speculation.mispredicts",
            "bad_speculation * mispredicts / (mispredicts + resyncs)"),
    FORMULA("backend_bound.memory", "backend_bound * load_not_complete / not_complete"),
    FORMULA("retiring.heavy", "microcode / slots"),
    END,
};

static const struct topdown_term zen5[] = {
    EVENT("no_ops_cycles", 0x1080001a0), /* no_ops, with cmask=8 */
    EVENT("resyncs", 0x19f),             /* bp_redirects.resync */
    FORMULA("slots", "8"),
    END,
};

static const struct topdown_term arm_events[] = {
    EVENT("clock", 0x11),                /* CPU_CYCLES */
    EVENT("br_mis_pred", 0x10),
    EVENT("stall_frontend", 0x23),
    EVENT("stall_backend", 0x24),
    EVENT("op_retired", 0x3a),
    EVENT("op_spec", 0x3b),
    EVENT("stall_slot_backend", 0x3d),
    EVENT("stall_slot_frontend", 0x3e),
    EVENT("stall_slot", 0x3f),
    END,
};

static const struct topdown_term arm_stalls[] = {
    FORMULA("frontend_stalls", "stall_frontend"),
    FORMULA("backend_stalls", "stall_backend"),
    END,
};

/* Slots lost to a flush are counted as stalls, and moved from there to bad speculation. */
static const struct topdown_term neoverse[] = {
    FORMULA("surplus", "0"),
    FORMULA("frontend_flush", "br_mis_pred"),
    FORMULA("backend_flush", "3 * br_mis_pred"),
    FORMULA("used", "1 - (stall_slot - surplus) / slots"),
    FORMULA("frontend_bound", "(stall_slot_frontend - surplus) / slots - frontend_flush"),
    FORMULA("backend_bound", "stall_slot_backend / slots - backend_flush"),
    FORMULA("retiring", "used * op_retired / op_spec"),
    FORMULA("bad_speculation", "used - retiring + frontend_flush + backend_flush"),
    END,
};

static const struct topdown_term neoverse_v1[] = {
    FORMULA("frontend_flush", "4 * br_mis_pred"),
    FORMULA("backend_flush", "0"),
    END,
};

/* An erratum: two of the stall events count one too many each cycle. */
static const struct topdown_term neoverse_n2_early[] = {FORMULA("surplus", "1"), END};

static const struct topdown_term neoverse_3[] = {
    EVENT("frontend_flush", 0x8162),     /* STALL_FRONTEND_FLUSH */
    EVENT("stall_frontend_membound", 0x8158),
    EVENT("stall_frontend_cpubound", 0x8160),
    EVENT("stall_backend_membound", 0x8164),
    EVENT("stall_backend_cpubound", 0x816a),
    FORMULA("backend_flush", "0"),
    FORMULA("frontend_bound.memory", "frontend_bound * stall_frontend_membound / stall_frontend"),
    FORMULA("frontend_bound.core", "frontend_bound * stall_frontend_cpubound / stall_frontend"),
    FORMULA("backend_bound.memory", "backend_bound * stall_backend_membound / stall_backend"),
    FORMULA("backend_bound.core", "backend_bound * stall_backend_cpubound / stall_backend"),
    END,
};

static const struct topdown_term five_wide[] = {FORMULA("slots", "5"), END};
static const struct topdown_term eight_wide[] = {FORMULA("slots", "8"), END};
static const struct topdown_term ten_wide[] = {FORMULA("slots", "10"), END};

#define TABLES(...) (const struct topdown_term *const[]){__VA_ARGS__, siblings, NULL}
#define SKYLAKES "GenuineIntel-6-(4E|5E|55|8E|9E|A5|A6)"

const struct topdown_model topdown_models[] = {
    {"Skylake", SKYLAKES, NULL, TABLES(skylake)},
    {"Skylake with SMT", SKYLAKES "-smt", NULL, TABLES(skylake_smt, skylake)},
    {"Ice Lake", "GenuineIntel-6-(6A|6C|7D|7E|8C|8D|A7)(-smt)?", NULL,
     TABLES(ice_lake, perf_metrics, skylake)},
    {"Golden Cove", "GenuineIntel-6-(8F|CF|97|9A|B7|BA|BF|AA|AC|AD|AE)(-smt)?", NULL,
     TABLES(golden_cove, perf_metrics)},
    {"Intel with PERF_METRICS", "GenuineIntel-[0-9]+-[0-9A-F]+(-smt)?", "topdown-mem-bound",
     TABLES(perf_metrics)},
    {"Zen 4", "AuthenticAMD-25-[167A].(-smt)?", NULL, TABLES(zen4)},
    {"Zen 5", "AuthenticAMD-26-[012467].(-smt)?", NULL, TABLES(zen5, zen4)},
    {"Cortex-A76", "arm-41-d0b-.*", NULL, TABLES(arm_stalls, arm_events)},
    {"Neoverse N1", "arm-41-d0c-.*", NULL, TABLES(arm_stalls, arm_events)},
    {"Neoverse V1", "arm-41-d40-.*", NULL, TABLES(neoverse_v1, eight_wide, neoverse, arm_events)},
    {"Neoverse N2 before r0p3", "arm-41-d49-r0p[0-2]", NULL,
     TABLES(neoverse_n2_early, five_wide, neoverse, arm_events)},
    {"Neoverse N2", "arm-41-d49-.*", NULL, TABLES(five_wide, neoverse, arm_events)},
    {"Neoverse V2", "arm-41-d4f-.*", NULL, TABLES(eight_wide, neoverse, arm_events)},
    {"Neoverse N3", "arm-41-d8e-.*", NULL, TABLES(neoverse_3, five_wide, neoverse, arm_events)},
    {"Neoverse V3", "arm-41-d84-.*", NULL, TABLES(neoverse_3, ten_wide, neoverse, arm_events)},
};
// clang-format on
const size_t topdown_model_count = COUNT_OF(topdown_models);
