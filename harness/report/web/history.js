// The page: its controls, and a card of charts for each benchmark.
"use strict";

const CHARTS_AT_A_TIME = 24;
const NOTES_UNDER_A_CHART = 3;
const MOST_UNCHARTED_NAMED = 8;
const NOTHING_FOUND = { rank: RANK.none, size: 0, at: 0 };

const chartOf = new WeakMap();
let cardsToCome = [];
let overview = PLAIN_VIEW; // the view from which a benchmark was picked

const nearTheWindow = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
        if (isIntersecting && target.isConnected)
            chartOf.get(target).wake();
        else
            chartOf.get(target).sleep();
    }
}, { rootMargin: "200px" });

const nearTheEnd = new IntersectionObserver(
    (entries) => entries.at(-1).isIntersecting && addCards(), { rootMargin: "1000px" });

// Machines side by side. A failure is no reason to prefer one of a benchmark's metrics.
function cardOf(seriesList) {
    const findings = seriesList.flatMap((series) => series.findings).filter(isShown).sort(worstFirst);
    return {
        first: seriesList[0],
        charts: groupBy(seriesList, chartKey).sort((a, b) => byName(a[0].machine, b[0].machine)),
        worst: findings[0] ?? NOTHING_FOUND,
        worstStep: findings.find((finding) => finding.rank !== RANK.failing) ?? NOTHING_FOUND,
    };
}

// With no metric picked, a benchmark shows that which changed most, or else its main one.
function cardsOf(seriesList) {
    return groupBy(seriesList, fullName)
        .map((benchmark) => groupBy(benchmark, (series) => series.metric).map(cardOf)
            .sort((a, b) => mostTelling(a.worstStep, b.worstStep) || byMetric(a.first, b.first)))
        .sort(([a], [b]) => worstFirst(a.worst, b.worst) || byName(fullName(a.first), fullName(b.first)))
        .flatMap((cards) => (view.metric || view.benchmark ? cards : cards.slice(0, 1)));
}

function chartNotes(chart) {
    const total = (field) => chart.seriesList.reduce((sum, series) => sum + series[field], 0);
    const accepted = chart.steps.filter((step) => step.accepted !== null).sort((a, b) => b.at - a.at);
    const unlisted = accepted.length - NOTES_UNDER_A_CHART;
    return [
        chart.labels.length > 0 && element("p.faint", {}, chart.labels.map(
            (label, index) => element("span.key", {}, swatch(lineColor(index)), label))),
        accepted.slice(0, NOTES_UNDER_A_CHART).map((step) => element("p.accepted", {},
            `${stepSize(step)} at `, commitLink(commits[step.at].hash), ` accepted: ${step.accepted}`)),
        unlisted > 0 && element("p.faint", {}, `and ${counted(unlisted, "earlier accepted step")}`),
        total("count") < total("measured") && element("p.faint.thinned", {},
            `Thinned to ${grouped(total("count"))} of ${grouped(total("measured"))} points.`),
    ];
}

function panelElement(seriesList) {
    const chart = new Chart(seriesList);
    const [{ machine, unit, higherIsBetter }] = seriesList;
    const axisNamesUnit = SCALES.has(unit) || ["count", "fraction", ""].includes(unit);
    chartOf.set(chart.element, chart);
    nearTheWindow.observe(chart.element);
    return element("div.panel", {},
        element("div.heading", {},
            machines.length > 1 && element("h3", {}, machine),
            element("span.faint", {}, !axisNamesUnit && `${unit}, `,
                `${higherIsBetter ? "higher" : "lower"} is better`),
            chart.latest),
        chart.element,
        chartNotes(chart));
}

function cardElement({ first, charts }) {
    const link = viewLink(element("a", { title: "Every metric of this benchmark" }, fullName(first)),
        () => ({ benchmark: lastingName(first), metric: "", at: null, chart: "" }));
    const alone = view.benchmark && view.metric && view.metric !== ALL_METRICS;
    const card = element("section.card", {},
        element("h2", {},
            link,
            element("span.faint", {}, ` ${first.metric}`)),
        element("div.panels", {}, charts.map(panelElement)));
    card.classList.toggle("wide", charts.length > 1);
    card.classList.toggle("tall", Boolean(alone));
    return card;
}

function addCards() {
    for (let charts = 0; cardsToCome.length && charts < CHARTS_AT_A_TIME;) {
        charts += cardsToCome[0].charts.length;
        byId("cards").append(cardElement(cardsToCome.shift()));
    }
    // Observing anew reports again, in case the end is still near.
    nearTheEnd.disconnect();
    if (cardsToCome.length)
        nearTheEnd.observe(byId("end-of-cards"));
}

function showCards(seriesList) {
    nearTheWindow.disconnect();
    drawnCharts.forEach((chart) => chart.sleep());
    pointed = null;
    byId("cards").replaceChildren();
    cardsToCome = cardsOf(seriesList);
    addCards();
}

function unchartedNotice() {
    const unnamed = data.uncharted.length - MOST_UNCHARTED_NAMED;
    return data.uncharted.length > 0 && element("p.faint.small", {},
        `Not charted: ${data.uncharted.slice(0, MOST_UNCHARTED_NAMED).join(", ")}`,
        unnamed > 0 && ` and ${grouped(unnamed)} more`,
        ". Each run failed, was throttled, or was not of a commit on this branch.");
}

function showNotices(seriesList) {
    const thinned = data.series.filter((series) => series.count < series.measured).length;
    byId("notices").replaceChildren(...[
        lostFromUrl.length && element("p.doubtful", {},
            `The link names what this page does not have: ${lostFromUrl.join(", ")}.`),
        !seriesList.length && element("p", {}, "No benchmark matches. ", element("a", { href: "#" }, "Show all")),
        thinned && element("p.faint.small", {},
            `${grouped(thinned)} of ${grouped(data.series.length)} series are thinned, and say so. They keep their `
            + "newest points, those around a step, and the highest and lowest of each older stretch. "
            + "Steps were found in all the points. ",
            element("code", {}, "benchreg report --max-points 0"), " thins nothing."),
        unchartedNotice(),
    ].filter(Boolean));
}

function showRange() {
    const count = view.to - view.from + 1;
    const all = count === commits.length;
    byId("zoom-reset").textContent = all ? `All ${grouped(count)}` : `${grouped(count)} of ${grouped(commits.length)}`;
    const atLimit = {
        "zoom-reset": all, "zoom-out": all, "zoom-in": count <= FEWEST_COMMITS_IN_VIEW,
        "earlier": view.from === 0, "later": view.to === lastCommit,
    };
    // A disabled button would drop the keyboard's focus.
    for (const [id, disabled] of Object.entries(atLimit))
        byId(id).setAttribute("aria-disabled", disabled);
    byId("zero").setAttribute("aria-pressed", view.zero);
    showRangeEnds();
    showRangeTable();
}

// A row's link narrows the metric and the range for its own benchmark, and for no other.
function leavingBenchmark() {
    const { metric, from, to } = view.benchmark ? overview : view;
    return { benchmark: "", at: null, chart: "", metric, from, to };
}

function show(leastRows) {
    const seriesList = seriesInView();
    for (const name of ["filter", "metric", "machine"])
        if (byId(name).value !== view[name])
            byId(name).value = view[name];
    byId("metric").options[0].textContent = view.benchmark ? "Every metric" : "Metric: auto";
    byId("metric").options[1].hidden = Boolean(view.benchmark) && view.metric !== ALL_METRICS;
    byId("slight").checked = view.slight;
    byId("focus").hidden = !view.benchmark;
    viewLink(byId("unfocus"), leavingBenchmark);
    byId("changes").hidden = !seriesList.length;
    showRange();
    showChanges(leastRows);
    showNotices(seriesList);
    showCards(seriesList);
}

function change(fields) {
    Object.assign(view, fields);
    lostFromUrl = [];
    show();
    writeUrl();
}

// For the Back button.
function keepPlace() {
    clearTimeout(urlTimer);
    const place = { rows: byId("change-list").children.length, cards: byId("cards").children.length, scrollY };
    history.replaceState(place, "", linkTo({}));
}

function followUrl() {
    clearTimeout(urlTimer);
    const before = { ...view };
    const place = history.state;
    readUrl();
    overview = before.benchmark ? overview : before;
    show(place?.rows);
    if (place) {
        while (cardsToCome.length && byId("cards").children.length < place.cards)
            addCards();
        scrollTo(0, place.scrollY);
        return;
    }
    if (view.benchmark && view.benchmark !== before.benchmark)
        scrollTo(0, 0);
    const kept = [...document.querySelectorAll(".chart")].find((each) => chartOf.get(each).name === view.chart);
    kept?.focus({ preventScroll: true });
    kept?.closest(".panel").scrollIntoView({ block: "center" });
}

function showSummary() {
    const dates = distinct([commits[0].date, commits[lastCommit].date]).filter(Boolean);
    const parts = [
        counted(distinct(data.series.map(fullName)).length, "benchmark"),
        machines.length > 1 ? counted(machines.length, "machine") : `on ${machines[0]}`,
        data.earlierCommits
            ? `the latest ${grouped(commits.length)} of ${counted(commits.length + data.earlierCommits, "commit")}`
            : counted(commits.length, "commit") + (data.byAncestry ? "" : " in their stored order"),
        dates.join(" to "),
        data.commitsElsewhere && `${counted(data.commitsElsewhere, "commit")} on other branches left out`,
    ].filter(Boolean);
    byId("summary").replaceChildren(...parts.flatMap((part) => [element("span", {}, part), " "]));
}

function connectControls() {
    const option = (name, value = name) => element("option", { value }, name);
    const on = (id, name, handle) => byId(id).addEventListener(name, ({ target }) => handle(target));
    const halfAView = () => Math.ceil((view.to - view.from) / 2);
    const redraw = (charts) => charts.forEach((chart) => chart.draw());
    byId("metric").append(option("", ""), option("Every metric", ALL_METRICS), ...metrics.map((name) => option(name)));
    byId("machine").append(option("All machines", ""), ...machines.map((name) => option(name)));
    byId("machine").hidden = machines.length < 2;
    on("filter", "input", ({ value }) => change({ ...leavingBenchmark(), filter: value }));
    on("metric", "change", ({ value }) => change({ metric: value }));
    on("machine", "change", ({ value }) => change({ machine: value }));
    on("slight", "change", ({ checked }) => change({ slight: checked }));
    on("zero", "click", () => setRange({ zero: !view.zero }));
    on("zoom-in", "click", () => zoom(0.5));
    on("zoom-out", "click", () => zoom(2));
    on("earlier", "click", () => pan(-halfAView()));
    on("later", "click", () => pan(halfAView()));
    on("zoom-reset", "click", showAllCommits);
    addEventListener("hashchange", followUrl);
    addEventListener("click", ({ target }) => {
        if (target.closest("a[href^='#']"))
            keepPlace();
        if (view.at !== null && target.isConnected && !target.closest(".chart, #toolbar, a, button, label"))
            keep(null, null);
    });
    addEventListener("keydown", (event) => {
        if (event.key === "Escape") {
            keep(null, null);
        } else if (event.key === "/" && !event.target.matches("input:not([type=checkbox])")) {
            event.preventDefault();
            byId("filter").focus();
        }
    });
    theme.onChange = () => redraw(drawnCharts);
    new ResizeObserver(() => redraw([...drawnCharts].filter((chart) => chart.width !== chart.room.clientWidth)))
        .observe(byId("cards"));
}

byId("title").textContent = document.title;
if (data.series.length) {
    document.querySelectorAll("#toolbar, main, footer").forEach((part) => { part.hidden = false; });
    showSummary();
    connectControls();
    connectRangeEnds();
    followUrl();
} else {
    byId("summary").textContent = "There is nothing to chart yet.";
    byId("summary").after(unchartedNotice() || "");
}
