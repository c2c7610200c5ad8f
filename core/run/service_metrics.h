/* The metrics of a benchmark that has a service: the server's own, and its load generator's. */
#pragma once

#include "core/base/text.h"
#include "core/run/run.h"

#define METER_SERVICE "service"
#define METRIC_SERVICE_CPU_TIME "service_cpu_time"
#define METRIC_SERVICE_MAX_RSS "service_max_rss"
/* The scopes of its CPU time, where that is not simply for one run of fixed work. */
#define SCOPE_PER_REQUEST "per request"
#define SCOPE_FIXED_DURATION "fixed duration" /* and an unknown amount of work */
/* Starts the scope of what is measured of the command itself. */
#define SCOPE_GENERATOR "load generator"

/* The scope of these is the generator's name. */
#define METER_LOAD "load"
#define METRIC_THROUGHPUT "throughput"
#define METRIC_FAILED_REQUESTS "failed_requests"
#define METRIC_LATENCY_MEAN "latency_mean"
#define METRIC_LATENCY_P50 "latency_p50"
#define METRIC_LATENCY_P90 "latency_p90"
#define METRIC_LATENCY_P99 "latency_p99"
/* A custom metric of this name counts a run's requests, for any other generator. */
#define METRIC_REQUESTS "requests"

/* Of its solo rounds. NULL if it has no service. */
static inline const struct metric *benchmark_service_cpu_time(const struct benchmark *benchmark)
{
    const struct metric *metric = benchmark_metric(benchmark, METRIC_SERVICE_CPU_TIME, ROUND_SOLO);
    return metric && string_equal(metric->meter, METER_SERVICE) ? metric : NULL;
}
