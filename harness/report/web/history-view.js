// What is on show. All of it is in the URL, with commits by hash, so that a link outlasts the page.
"use strict";

const ALL_METRICS = "*";
const FEWEST_COMMITS_IN_VIEW = 4;
const PLAIN_VIEW = {
    filter: "", metric: "", machine: "", benchmark: "", slight: false, zero: false, table: false,
    from: 0, to: Math.max(lastCommit, 0),
    at: null, // the commit whose details are kept open
    chart: "", // and where
};
const COMMIT_FIELDS = ["from", "to", "at"];

const view = { ...PLAIN_VIEW };
let lostFromUrl = [];

const isWholeRange = ({ from, to }) => from === PLAIN_VIEW.from && to === PLAIN_VIEW.to;

function linkTo(changes) {
    const query = new URLSearchParams();
    const wanted = { ...view, ...changes };
    // A range has both its ends, because the history will grow.
    const isEnd = (name) => !isWholeRange(wanted) && ["from", "to"].includes(name);
    for (const [name, value] of Object.entries(wanted))
        if (value !== PLAIN_VIEW[name] || isEnd(name))
            query.set(name, COMMIT_FIELDS.includes(name) ? shortHash(commits[value].hash, 12) : value);
    return `#${query}`;
}

// A link that keeps up with the view. `changes` gives the fields in which it differs from that.
const changesOfLink = new WeakMap();
function viewLink(link, changes) {
    changesOfLink.set(link, changes);
    link.href = linkTo(changes());
    return link;
}

function renewLinks() {
    for (const link of document.querySelectorAll("a[href^='#']"))
        if (changesOfLink.has(link))
            viewLink(link, changesOfLink.get(link));
}

// Null if this history has no such thing.
function parseField(name, typed) {
    const known = { metric: [ALL_METRICS, ...metrics], machine: machines };
    if (name === "benchmark")
        return data.series.some((series) => isNamed(series, typed)) ? typed : null;
    if (COMMIT_FIELDS.includes(name))
        return findCommit(typed);
    if (typeof PLAIN_VIEW[name] === "boolean")
        return typed !== "false";
    return !known[name] || known[name].includes(typed) ? typed : null;
}

function readUrl() {
    const query = new URLSearchParams(location.hash.slice(1));
    Object.assign(view, PLAIN_VIEW);
    lostFromUrl = [];
    for (const name of Object.keys(PLAIN_VIEW).filter((field) => query.get(field))) {
        const value = parseField(name, query.get(name));
        if (value === null)
            lostFromUrl.push(`${COMMIT_FIELDS.includes(name) ? "commit" : name} ${query.get(name)}`);
        else
            view[name] = value;
    }
    Object.assign(view, rangeBetween(view.from, view.to));
}

// Browsers refuse more than a few changes a second, as a held key would make.
let urlTimer;
function writeUrl() {
    clearTimeout(urlTimer);
    renewLinks();
    urlTimer = setTimeout(() => history.replaceState(history.state, "", linkTo({})), 150);
}

// The nearest range that the history has.
function rangeOf(from, span, fewest = FEWEST_COMMITS_IN_VIEW) {
    const length = Math.min(Math.max(Math.round(span), fewest - 1), PLAIN_VIEW.to);
    const first = clamp(Math.round(from), 0, PLAIN_VIEW.to - length);
    return { from: first, to: first + length };
}

const rangeBetween = (one, other) => rangeOf(Math.min(one, other), Math.abs(other - one), 2);

// A step at the range's first commit came before it, unless the page begins there.
const isInRange = ({ at, rank }) => at <= view.to && (rank === RANK.failing || at > view.from || view.from === 0);

// Words must all occur, in any case, and * stands for anything.
function nameMatcher(typed) {
    const words = typed.toLowerCase().split(/\s+/).filter(Boolean);
    const holds = (name, word) => {
        let place = 0;
        return word.split("*").every((piece) => {
            const found = name.indexOf(piece, place);
            place = found + piece.length;
            return found >= 0;
        });
    };
    return (name) => words.every((word) => holds(name.toLowerCase(), word));
}

function seriesInView(metric = view.metric) {
    const matches = nameMatcher(view.filter);
    return data.series.filter((series) =>
        (view.benchmark ? isNamed(series, view.benchmark) : matches(fullName(series)))
        && [series.machine, ""].includes(view.machine)
        && [series.metric, ALL_METRICS, ""].includes(metric));
}

// A large step needs no gate to be shown, unless its metric is a minor one that nobody picked.
const isShown = (finding) => finding.rank < RANK.slight || view.slight
    || (finding.matters && !finding.refuted && (finding.series.major || finding.series.metric === view.metric));

// Series in different units cannot share a chart.
const chartKey = (series) => [lastingName(series), series.metric, series.machine, series.unit];

// A short name for the URL: FNV-1a.
const chartName = (series) => ([...chartKey(series).join("\n")]
    .reduce((hash, letter) => Math.imul(hash ^ letter.codePointAt(0), 16777619), 2166136261) >>> 0)
    .toString(36);
