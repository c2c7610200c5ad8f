/* Steps and acceptances, for people. */
#pragma once

#include "core/history/acceptance.h"
#include "core/history/step.h"
#include "harness/report/render/page.h"

/* In the order given. Unless the page is verbose, it only counts slight steps where they are many.
 */
void changes_page(const struct page *page, const struct steps *steps);
/* Just the table, of them all. */
void changes_table(const struct page *page, const struct steps *steps);
/* Those that stand. */
void acceptances_page(const struct page *page, const struct acceptances *acceptances);
