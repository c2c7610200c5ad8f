/* The hot source lines and instructions of one function. */
#pragma once

#include "core/base/error.h"
#include "core/profile/instructions.h"
#include "core/profile/profile.h"
#include "harness/report/render/json.h"
#include "harness/report/render/page.h"

struct annotation {
    const char *function; /* the strings are the profile's, except `source` */
    const char *binary;   /* the file with its code, or NULL */
    double self;
    double whole; /* the profile's cost */
    struct annotated_line {
        const char *file;
        unsigned line;
        double self;
        char *source; /* the line's text, for whoever can read the file to fill in */
    } * lines;        /* by file and line */
    size_t line_count;
    struct address_cost *address_costs; /* hottest first */
    size_t address_cost_count;
    struct instructions instructions; /* for whoever can read the binary to fill in */
};

/* `wanted` is a name, perhaps without its parameters and suffixes, or a part of just one name. */
bool annotation_init(struct annotation *annotation, const struct profile *profile,
                     const char *wanted, struct error *err);
/* `limit` is the rows of each table; 0 is all. */
void annotation_page(const struct page *page, const struct annotation *annotation, const char *unit,
                     size_t limit);
void annotation_put_json(struct json_writer *json, const struct annotation *annotation);
void annotation_release(struct annotation *annotation);
