// The two commits at the ends of the view, and every series before and after.
"use strict";

const ROWS_AT_A_TIME = 200;

// The latest measurement up to that commit, in any of one chart's series, or the failure since.
function valueAt(lines, commit) {
    const found = lines.flatMap(({ series, points }) => {
        const index = lowerBound(points.at, commit + 1) - 1;
        return index < 0 ? [] : { series, at: points.at[index], value: points.value[index] };
    }).sort((a, b) => b.at - a.at)[0];
    const failed = lines.some(({ series }) =>
        series.failures.some(([first]) => (found?.at ?? -1) < first && first <= commit));
    return failed ? { failed } : found;
}

// A machine that joined later, or skips commits, has no value at the page's first commit.
const placeOf = ({ suite, machine }) => JSON.stringify([suite, machine]);
const firstMeasured = new Map(groupBy(data.series.filter((series) => series.count), placeOf).map((group) =>
    [placeOf(group[0]), group.reduce((least, { first }) => Math.min(least, first), Infinity)]));

function rangeRow(seriesList) {
    const lines = seriesList.map((series) => ({ series, points: unpackPoints(series) }));
    const from = clamp(firstMeasured.get(placeOf(seriesList[0])) ?? 0, view.from, view.to);
    const [before, after] = [from, view.to].map((commit) => valueAt(lines, commit));
    const obstacle = [
        [before?.failed || after?.failed, "failed"],
        [!after || after.at <= from, "not measured since"],
        [!before, "not measured before"],
        [before?.series !== after?.series, "measured in another way"],
    ].find(([holds]) => holds)?.[1];
    const ratio = obstacle ? NaN : after.value / before.value;
    const steps = seriesList.flatMap((series) => series.steps)
        .filter((step) => step.at > view.from && step.at <= view.to && step.matters && !step.refuted);
    return { series: seriesList[0], before, after, obstacle, steps, ratio: ratio > 0 && ratio < Infinity ? ratio : NaN };
}

function valueCell(found, commit) {
    return element("td.figure", {}, found?.failed ? element("span.bad", {}, "failed")
        : found ? quantity(found.value, found.series.unit) : "–",
    found?.series && found.at !== commit && element("span.faint.small", {}, ` at ${shortHash(commits[found.at].hash)}`));
}

// One commit's value has the machine's noise in it, so only a step makes a difference stand out.
function rangeRowElement({ series, before, after, obstacle, steps, ratio }) {
    const isWorse = (ratio > 1) !== series.higherIsBetter;
    const tone = obstacle === "failed" ? "bad" : !steps.length || obstacle ? "faint" : isWorse ? "bad" : "good";
    return element("tr", {},
        element("td", {}, fullName(series), element("span.faint", {}, ` ${series.metric} `,
            machines.length > 1 && element("span.whole", {}, `on ${series.machine}`))),
        valueCell(before, view.from), valueCell(after, view.to),
        element(`td.figure.${tone}`, {}, Number.isNaN(ratio) ? "–" : percentChange(ratio - 1)),
        element("td.faint", {}, obstacle ?? (steps.length ? counted(steps.length, "step") : "no step")));
}

function meanElements(rows) {
    const known = rows.filter(({ ratio }) => !Number.isNaN(ratio));
    return groupBy(known, ({ series }) => [series.suite, series.machine, series.metric, series.higherIsBetter])
        .filter((group) => group.length > 1)
        .sort(([a], [b]) => byMetric(a.series, b.series) || byName(a.series.machine, b.series.machine))
        .map((group) => {
            const { suite, machine, metric } = group[0].series;
            const mean = Math.exp(group.reduce((sum, { ratio }) => sum + Math.log(ratio), 0) / group.length);
            return element("tr.mean", {},
                element("td", { colspan: 3 }, `Geometric mean${suites.length > 1 ? ` of ${suite}` : ""}`,
                    element("span.faint", {}, ` ${metric}`, machines.length > 1 && ` on ${machine}`)),
                element("td.figure", {}, percentChange(mean - 1)),
                element("td.faint", {}, counted(group.length, "benchmark")));
        });
}

// Every series has to be unpacked for it, so it waits until it is opened.
function showRangeTable() {
    const more = byId("more-range");
    const shown = view.table ? seriesInView().filter((series) => series.major || view.metric) : [];
    const size = ({ ratio }) => Math.abs(Math.log(ratio)) || 0;
    const standing = (row) => (row.obstacle === "failed" ? 0 : row.steps.length ? 1 : 2);
    const rows = groupBy(shown, chartKey).map(rangeRow).filter(({ before, after }) => before || after)
        .sort((a, b) => standing(a) - standing(b) || size(b) - size(a));
    byId("range-rows").replaceChildren(...meanElements(rows));
    more.onclick = () => {
        byId("range-rows").append(...rows.splice(0, ROWS_AT_A_TIME).map(rangeRowElement));
        more.hidden = !rows.length;
    };
    more.onclick();
}

function showRangeEnds() {
    for (const end of ["from", "to"]) {
        const { hash, tags } = commits[view[end]];
        byId(end).value = tags[0] ?? shortHash(hash);
        byId(end).setCustomValidity("");
    }
    byId("range-table").open = view.table;
}

function connectRangeEnds() {
    const released = commits.findLastIndex(({ tags }, at) => tags.length && at < lastCommit);
    byId("commit-names").append(...commits.flatMap(({ tags, date }) =>
        tags.map((value) => element("option", { value }, date))).reverse());
    byId("since-tag").hidden = released < 0;
    byId("since-tag").textContent = `Since ${commits[released]?.tags[0]}`;
    byId("since-tag").addEventListener("click", () => setRange({ from: released, to: lastCommit, table: true }));
    for (const end of ["from", "to"]) {
        byId(end).addEventListener("change", ({ target }) => {
            const typed = target.value.trim();
            const ends = { ...view, [end]: typed ? findCommit(typed) : PLAIN_VIEW[end] };
            target.setCustomValidity(ends[end] === null ? "This page has no such tag or commit." : "");
            if (target.reportValidity())
                setRange(rangeBetween(ends.from, ends.to));
        });
    }
    byId("range-table").addEventListener("toggle", ({ target }) => {
        if (target.open !== view.table)
            setRange({ table: target.open });
    });
}
