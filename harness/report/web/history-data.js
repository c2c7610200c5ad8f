// The history that the page holds. A commit is known by its position, oldest first.
"use strict";

const data = readData("index");
const commits = data.commits.map(([hash, date, subject]) => ({ hash, date: date.slice(0, 10), subject, tags: [] }));
data.tags.forEach(([at, name]) => commits[at].tags.push(name));
const taggedCommits = [...new Set(data.tags.map(([at]) => at))].sort((a, b) => b - a);
const lastCommit = commits.length - 1;

const isHash = (name) => /^[0-9a-f]{7,64}$/i.test(name);
const shortHash = (name, digits = 8) => (isHash(name) && name.length >= 40 ? name.slice(0, digits) : name);
const distinct = (values) => [...new Set(values)];
const byName = new Intl.Collator("en", { numeric: true }).compare;

function findCommit(name) {
    const exact = commits.findIndex(({ hash, tags }) => hash === name || tags.includes(name));
    const found = exact < 0 && isHash(name) ? commits.findIndex(({ hash }) => hash.startsWith(name)) : exact;
    return found < 0 ? null : found;
}

function commitLink(hash) {
    const label = element("code", {}, shortHash(hash));
    if (!data.commitUrl || !isHash(hash))
        return label;
    const href = data.commitUrl.replaceAll("{commit}", hash);
    return element("a.commit", { href, target: "_blank", rel: "noopener" }, label);
}

function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = JSON.stringify(keyOf(item));
        if (!groups.has(key))
            groups.set(key, []);
        groups.get(key).push(item);
    }
    return [...groups.values()];
}

// The first index whose value is at least `wanted`.
function lowerBound(sorted, wanted) {
    let low = 0;
    for (let high = sorted.length; low < high;) {
        const middle = (low + high) >> 1;
        if (sorted[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// packed_points.h describes the format.
function columnReader(packed, count) {
    const digits = new Uint8Array(128);
    [..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"]
        .forEach((letter, digit) => { digits[letter.charCodeAt(0)] = digit; });
    let next = 0;

    function readUnsigned() {
        let number = 0;
        for (let weight = 1, digit = 32; digit >= 32; weight *= 32) {
            digit = digits[packed.charCodeAt(next++)];
            number += weight * (digit & 31);
        }
        return number;
    }

    return () => {
        const column = new Float64Array(count);
        for (let i = 0; i < count; i++) {
            const number = readUnsigned();
            if (number)
                column[i] = number % 2 ? -(number + 1) / 2 : number / 2;
            else
                i += readUnsigned();
        }
        return column;
    };
}

function unpackPoints(series) {
    const read = columnReader(byId(`points-${series.number}`).textContent, series.count);
    const summed = (sum = 0) => read().map((difference) => (sum += difference));
    const power = 10 ** Math.abs(series.exponent);
    const real = (units) => (series.exponent < 0 ? units / power : units * power);
    const at = summed().map((skipped, index) => skipped + index);
    const units = summed();
    return {
        at,
        value: units.map(real),
        low: read().map((below, index) => real(units[index] - below)),
        high: read().map((above, index) => real(units[index] + above)),
        samples: summed(),
        sittings: summed(),
        scaled: summed(),
    };
}

const failureAt = (series, commit) =>
    series.failures.find(([first, last]) => first <= commit && commit <= last);

// Worst first. A step's rank is one of these.
const RANK = { failing: 0, alert: 1, provisional: 2, improved: 3, undone: 4, accepted: 5, slight: 6, none: 7 };

// Whether a later step left the series no worse than it was before this one.
function isUndone(step) {
    const direction = step.series.higherIsBetter ? -1 : 1;
    const slack = Math.min((step.threshold ?? 0) * Math.abs(step.before), Math.abs(step.after - step.before) / 2);
    return step.worse && step.series.steps.some((later) => later.at > step.at && !later.worse
        && !later.provisional && !later.refuted && (later.after - step.before) * direction <= slack);
}

function rankOf(step) {
    if (step.accepted !== null)
        return RANK.accepted;
    if (!step.gated || !step.matters || step.refuted)
        return RANK.slight;
    if (!step.worse)
        return RANK.improved;
    if (step.undone)
        return RANK.undone;
    return step.alerts ? RANK.alert : RANK.provisional;
}

const stepTone = (step) =>
    ["bad", "bad", "doubtful", "good", "faint", "accepted", "faint"][step.rank];

// As in `changes`, a suspicion comes before a firm step only if it is much the larger.
const standing = ({ rank }) => (rank === RANK.provisional ? RANK.alert : rank);
const importance = ({ size, provisional }) => size / (provisional ? 4 : 1);
const worstFirst = (a, b) => standing(a) - standing(b) || importance(b) - importance(a) || b.at - a.at;

// Which of a benchmark's metrics speaks for it: cpu_time, unless another moved clearly further.
const MAIN_METRIC_WEIGHT = 1.25;
const weightOf = ({ size, matters, series }) =>
    (matters ? size : 0) * (series?.metric === "cpu_time" ? MAIN_METRIC_WEIGHT : 1);
const mostTelling = (a, b) => a.rank - b.rank || weightOf(b) - weightOf(a) || b.size - a.size;

data.series.forEach((series, number) => {
    series.number = number;
    for (const step of series.steps) {
        step.series = series;
        step.suspects = step.to - step.from;
        step.size = step.change === null ? Number.MAX_VALUE : Math.abs(step.change);
        step.undone = isUndone(step);
        step.rank = rankOf(step);
    }
    if (series.failing)
        Object.assign(series.failing, { series, rank: RANK.failing, size: 0 });
    series.findings = [series.failing ?? [], series.steps].flat().sort(worstFirst);
});

const suites = distinct(data.series.map((series) => series.suite));
const machines = distinct(data.series.map((series) => series.machine)).sort(byName);
const metricOrder = (series) => (series.metric === "cpu_time" ? 0 : series.major ? 1 : 2);
const byMetric = (a, b) => metricOrder(a) - metricOrder(b) || byName(a.metric, b.metric);
const metrics = distinct([...data.series].sort(byMetric).map((series) => series.metric));
const fullName = (series) => (suites.length > 1 ? `${series.suite} / ` : "") + series.benchmark;
// For links, which must outlast the coming of another suite.
const lastingName = (series) => `${series.suite} / ${series.benchmark}`;
const isNamed = (series, name) => name === series.benchmark || name === lastingName(series);
