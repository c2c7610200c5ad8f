// The list of what changed, worst first.
"use strict";

const CHANGES_AT_FIRST = 6;
const CHANGES_AT_A_TIME = 50;
const COMMITS_AROUND_A_STEP = 30;

// What one commit did to several metrics of a benchmark is one change.
function changesOf(seriesList) {
    const findings = seriesList.flatMap((series) => series.findings).filter(isShown)
        .sort((a, b) => mostTelling(a, b) || byMetric(a.series, b.series));
    const keyOf = ({ series, at, rank, creep }) =>
        [fullName(series), series.machine, at, creep, rank === RANK.failing, rank === RANK.accepted];
    return groupBy(findings, keyOf).sort(([a], [b]) => worstFirst(a, b));
}

function linkToFinding({ series, at, from = at, to = at }) {
    const around = Math.max(COMMITS_AROUND_A_STEP, to - from);
    return linkTo({
        ...rangeOf(from - around, to - from + 2 * around),
        benchmark: fullName(series), metric: series.metric, at, chart: chartName(series),
    });
}

function findingName(finding, what) {
    const { series } = finding;
    return [
        element("a.name", { href: linkToFinding(finding) }, fullName(series)),
        element("span.faint", {}, what, machines.length > 1 && ` on ${series.machine}`),
    ];
}

// Where several commits are suspects, no one subject is set out as if it were the cause.
function whereFound(finding) {
    const { hash, date, subject } = commits[finding.at];
    const commit = [commitLink(hash), ` ${subject}`];
    const seen = finding.creep ? "past the threshold at " : "seen at ";
    return finding.suspects > 1
        ? [element("p", {}, stepRange(finding)),
            element("p.small.faint.clipped", {}, date && `${date} · `, seen, commit)]
        : [element("p.clipped", {}, commit), element("p.small.faint", {}, date)];
}

function failureRow(failing) {
    return element("li", {},
        element("span.badge.bad", {}, "failing"),
        element("div", {},
            element("p", {}, findingName(failing, "")),
            element("p.small.faint", {}, `It ${FAILURE_WORDS[failing.status]}, and has not worked since`)),
        element("div", {}, whereFound(failing)));
}

function stepRow([step, ...others]) {
    const also = others.map((other) => `${other.series.metric} ${stepSize(other)}`).join(", ");
    return element("li", {},
        element(`span.badge.${stepTone(step)}`, { title: step.worse ? "regression" : "improvement" }, stepSize(step)),
        element("div", {},
            element("p", {}, findingName(step, ` ${step.series.metric}`), stepTags(step)),
            element("p.small.faint", {}, stepLevels(step), also && `; also ${also}`),
            groupBy([step, ...others], ({ why }) => [why]).map(([first]) => whyNote(first))),
        element("div", {}, whereFound(step), element("div.small", {}, acceptedNote(step))));
}

function showTally(changes) {
    const kinds = [
        [RANK.failing, "bad.strong", (count) => `${grouped(count)} failing`],
        [RANK.alert, "bad.strong", (count) => counted(count, "regression")],
        [RANK.provisional, "doubtful", (count) => `${grouped(count)} provisional`],
        [RANK.improved, "good", (count) => counted(count, "improvement")],
        [RANK.undone, "faint", (count) => `${grouped(count)} undone`],
        [RANK.accepted, "accepted", (count) => `${grouped(count)} accepted`],
        [RANK.slight, "faint", (count) => `${grouped(count)} slight or not gated`],
    ];
    const parts = kinds.flatMap(([rank, classes, words]) => {
        const count = changes.filter(([worst]) => worst.rank === rank).length;
        return count ? element(`span.${classes}`, {}, words(count)) : [];
    });
    byId("tally").replaceChildren(...parts);
    if (!parts.length)
        byId("tally").append(element("span.faint", {}, "No step past a threshold was found."));
}

function showChanges(seriesList) {
    const changes = changesOf(seriesList);
    const list = byId("change-list");
    const more = byId("more-changes");
    const addRows = (count) => {
        const rows = changes.slice(list.children.length, list.children.length + count)
            .map((change) => (change[0].rank === RANK.failing ? failureRow(change[0]) : stepRow(change)));
        const left = changes.length - list.children.length - rows.length;
        list.append(...rows);
        more.hidden = !left;
        more.textContent = left > CHANGES_AT_A_TIME
            ? `Show ${CHANGES_AT_A_TIME} more of ${grouped(left)}` : `Show ${left} more`;
        return rows;
    };
    list.replaceChildren();
    list.hidden = !changes.length;
    addRows(changes.length <= CHANGES_AT_FIRST + 1 ? changes.length : CHANGES_AT_FIRST);
    more.onclick = () => addRows(CHANGES_AT_A_TIME)[0].querySelector("a").focus({ preventScroll: true });
    showTally(changes);

    const slight = seriesList.flatMap((series) => series.steps).filter((step) => step.rank === RANK.slight);
    byId("slight-choice").hidden = !slight.length;
}
