/* The lines of `go test -bench` that mean something, in turn. */
#pragma once

#include "adapters/formats/lines.h"
#include "core/base/string_list.h"

enum go_line {
    GO_END,
    GO_SETTING, /* `name`: `rest` */
    GO_UNIT,    /* Unit `name`, then `words` such as better=higher */
    GO_RESULT,  /* `name`, then `words`: a value, its unit, and so on */
    GO_FAILURE, /* `name` failed, for the reason in `rest` */
    GO_DAMAGED, /* it starts as a result, but is none */
    GO_UNREAD,  /* it may be a result of `name`, which may be empty, or be part of a log */
};

struct go_lines {
    struct lines lines;
    struct text name;
    const char *rest;
    struct string_list words;
    struct text awaited; /* a benchmark whose own output came between its name and its result */
    bool promised;       /* that name was the start of a result line, and not only -v's notice */
    bool again;          /* the current line is still to be looked at */
};

struct go_lines go_lines_of(const struct text *content);
enum go_line go_lines_next(struct go_lines *go);
void go_lines_release(struct go_lines *go);
