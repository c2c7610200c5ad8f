// The list of what changed, worst first.
"use strict";

const CHANGES_AT_FIRST = 6;
const CHANGES_AT_A_TIME = 50;
const COMMITS_AROUND_A_STEP = 30;

// What one commit did to several metrics of a benchmark is one change.
function changesOf(findings) {
    const sorted = [...findings].sort((a, b) => mostTelling(a, b) || byMetric(a.series, b.series));
    const keyOf = ({ series, at, rank, creep }) =>
        [fullName(series), series.machine, at, creep, rank === RANK.failing, rank === RANK.accepted];
    return groupBy(sorted, keyOf).sort(([a], [b]) => worstFirst(a, b));
}

function linkToFinding({ series, at, from = at, to = at }) {
    const around = Math.max(COMMITS_AROUND_A_STEP, to - from);
    return linkTo({
        ...rangeOf(from - around, to - from + 2 * around),
        benchmark: lastingName(series), metric: series.metric, at: Math.max(at, 0), chart: chartName(series),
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
    const { hash, date, subject } = finding.hash ? finding : commits[finding.at];
    const commit = [commitLink(hash), ` ${subject}`];
    const seen = finding.creep ? "past the threshold at " : "seen at ";
    return finding.suspects > 1
        ? [element("p", {}, stepRange(finding)),
            element("p.small.faint.clipped", {}, date && `${date.slice(0, 10)} · `, seen, commit)]
        : [element("p.clipped", {}, commit), element("p.small.faint", {}, date.slice(0, 10))];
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

// They count what `changes` does: steps, of which a row may have several.
function showTally(findings, changes) {
    const kinds = [
        [({ rank }) => rank === RANK.failing, "bad.strong", (count) => `${grouped(count)} failing`],
        [(step) => step.alerts && step.worse, "bad.strong", (count) => counted(count, "regression")],
        [(step) => step.alerts && step.undone, "faint", (count) => `${grouped(count)} of them since undone`],
        [(step) => step.alerts && !step.worse, "good", (count) => counted(count, "improvement")],
        [(step) => step.provisional && step.rank < RANK.accepted, "doubtful", (count) => `${grouped(count)} provisional`],
        [(step) => step.rank === RANK.accepted && step.matters, "accepted", (count) => `${grouped(count)} accepted`],
        [({ rank }) => rank === RANK.slight, "faint", (count) => `${grouped(count)} slight or not gated`],
    ];
    const parts = kinds.flatMap(([counts, classes, words]) => {
        const ofKind = findings.filter(counts);
        const count = counts === kinds[0][0] ? changesOf(ofKind).length : ofKind.length;
        return count ? element(`span.${classes}`, {}, words(count)) : [];
    });
    const isStep = ({ rank }) => rank !== RANK.failing;
    if (changes.some((change) => change.length > 1 && isStep(change[0])))
        parts.push(element("span.faint", {}, "counted by metric"));
    byId("tally").replaceChildren(...parts);
}

const findingsOf = (seriesList) => seriesList.flatMap((series) => series.findings).filter(isShown);

// What the metric or the range hides must not pass for nothing.
function showElsewhere(shownCount) {
    const hidden = findingsOf(seriesInView("")).length - shownCount;
    const note = byId("elsewhere");
    note.hidden = shownCount > 0 && hidden <= 0;
    note.replaceChildren(...(hidden <= 0 ? ["No step past a threshold was found."] : [
        `${grouped(hidden)}${shownCount ? " more" : ""} in other commits or metrics. `,
        viewLink(element("a", {}, "Show all"), () => ({ metric: "", from: PLAIN_VIEW.from, to: PLAIN_VIEW.to })),
    ]));
}

// Nor must a history that is too young to show a step.
function showTooShort(seriesList) {
    const judged = seriesList.filter((series) => series.current && (series.major || view.metric));
    const short = judged.filter((series) => series.tooShort).length;
    byId("too-short").hidden = !short;
    byId("too-short").textContent = `${grouped(short)} of ${grouped(judged.length)} series `
        + `${short === 1 ? "is" : "are"} too short to tell: so few commits show only a large step.`;
}

function showChanges(leastRows = 0) {
    const seriesList = seriesInView();
    const findings = findingsOf(seriesList).filter(isInRange);
    const changes = changesOf(findings);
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
    addRows(changes.length <= CHANGES_AT_FIRST + 1 ? changes.length : Math.max(CHANGES_AT_FIRST, leastRows));
    more.onclick = () => addRows(CHANGES_AT_A_TIME)[0].querySelector("a").focus({ preventScroll: true });
    showTally(findings, changes);
    showElsewhere(findings.length);
    showTooShort(seriesList);

    const slight = seriesList.flatMap((series) => series.steps).filter((step) => step.rank === RANK.slight);
    byId("slight-choice").hidden = !slight.length;
}
