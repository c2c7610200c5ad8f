// Words for one commit of a chart, and for a step.
"use strict";

const FAILURE_WORDS = { failed: "failed", timeout: "timed out" };

function stepTags(step) {
    const tags = {
        "creep": step.creep,
        "provisional": step.provisional && !step.refuted,
        "confirmed": step.confirmed,
        "not confirmed when measured again": step.refuted && !step.layout,
        "only code layout": step.layout,
        "since undone": step.undone,
        "not gated": !step.gated,
        "within the threshold": step.gated && !step.matters,
    };
    return Object.keys(tags).filter((tag) => tags[tag]).map((tag) => [" ", element("span.tag", {}, tag)]);
}

function stepLevels(step) {
    const { unit } = step.series;
    const interval = step.low !== null && step.high !== null && step.low !== step.high
        ? ` (95%: ${percentChange(step.low)} to ${percentChange(step.high)})` : "";
    return `${quantity(step.before, unit)} → ${quantity(step.after, unit)}${interval}`;
}

const stepRange = (step) => [
    `${step.creep ? "Over" : "One of"} ${counted(step.suspects, "commit")}: `,
    commitLink(step.good ?? commits[step.from].hash), "..", commitLink(step.hash ?? commits[step.to].hash),
];

const whyNote = (step) => step.why !== undefined && element("p.small", {}, `Chiefly in ${step.why}`);

const acceptedNote = (step) => step.accepted !== null && element("p.accepted", {}, `Accepted: ${step.accepted}`);

function swatch(color) {
    const mark = element("span.swatch", {});
    mark.style.background = `var(--${color})`;
    return mark;
}

// What tells each of a chart's series from the others.
function lineLabels(seriesList) {
    const traits = [
        (series) => series.meter,
        (series) => `scope ${series.scope || "all"}`,
        (series) => `definition ${series.definition?.slice(0, 6)}`,
        (series) => series.cpu,
    ];
    const varies = (trait) => distinct(seriesList.map(trait)).length > 1;
    const telling = traits.filter(varies);
    const labelOf = (series) => telling.map((trait) => trait(series)).filter(Boolean).join(", ");
    if (distinct(seriesList.map(labelOf)).length < seriesList.length)
        telling.push((series) => series.fingerprint && `CPU ${series.fingerprint.slice(0, 6)}`);
    return seriesList.map((series, index) => labelOf(series) || `series ${index + 1}`);
}

function pointIndex({ at }, commit) {
    const index = lowerBound(at, commit);
    return at[index] === commit ? index : null;
}

function describePoint({ series, points, color, label }, index) {
    const figure = (column) => quantity(points[column][index], series.unit);
    const change = points.value[index] / points.value[index - 1] - 1;
    const sittings = points.sittings[index];
    return element("div.part", {},
        label && element("p.faint", {}, swatch(color), label),
        element("p", {}, element("b.value", {}, figure("value")), Number.isFinite(change)
            && element("span.faint", {}, ` ${percentChange(change)} from the point before`)),
        element("p.faint", {},
            counted(points.samples[index], "sample"),
            sittings > 1 && ` in ${sittings} sittings`,
            points.low[index] < points.high[index] && `; middle half ${figure("low")} to ${figure("high")}`,
            points.scaled[index] > 0 && "; scaled from a multiplexed counter"));
}

function describeStep(step) {
    return element("div.part", {},
        element("p", {}, element(`b.${stepTone(step)}`, {},
            `${step.worse ? "Regression" : "Improvement"} ${stepSize(step)}`), stepTags(step)),
        element("p.faint", {}, stepLevels(step)),
        step.suspects > 1 && element("p.faint", {}, stepRange(step)),
        whyNote(step),
        acceptedNote(step));
}

function describeCommit(commit, lines, steps) {
    const { hash, date, subject, tags } = commits[commit];
    const failure = lines.map(({ series }) => failureAt(series, commit)).find(Boolean);
    const measured = lines.filter(({ points }) => pointIndex(points, commit) !== null);
    const thinned = lines.some(({ series }) => series.count < series.measured);
    return [
        element("p", {}, commitLink(hash), element("span.faint", {}, ` ${date}`),
            tags.map((tag) => element("span.tag", {}, tag))),
        element("p.subject", {}, subject),
        ...measured.map((line) => describePoint(line, pointIndex(line.points, commit))),
        failure && element("p.part.bad.strong", {}, `The benchmark ${FAILURE_WORDS[failure[2]]} here.`),
        !failure && !measured.length
            && element("p.part.faint", {}, thinned ? "Not measured, or thinned out." : "Not measured."),
        ...steps.filter((step) => step.at === commit).map(describeStep),
    ].filter(Boolean);
}
