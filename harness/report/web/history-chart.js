// One chart, with its pointer and keys. It holds points and a canvas only while near the window.
"use strict";

const LABEL_ROOM = 22; // above the canvas, as in the style sheet
const SNAP_PIXELS = 6;
const DRAG_PIXELS = 8;

const drawnCharts = new Set();
let pointed = null; // { chart, commit } under the pointer

function setRange(range) {
    Object.assign(view, range);
    const top = byId("cards").getBoundingClientRect().top;
    showRange();
    showChanges(byId("change-list").children.length);
    // The list above the charts has changed, and they should not move from under the pointer.
    if (document.activeElement.closest(".chart"))
        scrollBy(0, byId("cards").getBoundingClientRect().top - top);
    drawnCharts.forEach((chart) => chart.draw());
    writeUrl();
}

// The anchor stays where it is on the screen. It is the kept commit if that is in view.
function zoom(factor, anchor) {
    const span = view.to - view.from;
    anchor ??= view.at !== null && view.from <= view.at && view.at <= view.to ? view.at : view.to;
    const wanted = factor > 1 ? Math.ceil(span * factor) : Math.floor(span * factor);
    const { from, to } = rangeOf(0, wanted);
    setRange(rangeOf(anchor - (anchor - view.from) * (to - from) / (span || 1), wanted));
}

const pan = (commitCount) => setRange(rangeOf(view.from + commitCount, view.to - view.from, 2));
const showAllCommits = () => setRange(rangeOf(0, lastCommit));

function setPointed(place) {
    if (place?.chart === pointed?.chart && place?.commit === pointed?.commit)
        return;
    pointed = place;
    drawnCharts.forEach((chart) => chart.showCursor());
}

function keep(chart, commit) {
    Object.assign(view, { at: commit, chart: commit === null ? "" : chart.name });
    pointed = null;
    if (commit !== null && (commit < view.from || commit > view.to))
        pan(commit - (view.from + view.to) / 2);
    drawnCharts.forEach((each) => each.showCursor());
    writeUrl();
}

function placed(made, style) {
    for (const [name, value] of Object.entries(style))
        made.style[name] = typeof value === "number" ? `${value}px` : value;
    return made;
}

class Chart {
    constructor(seriesList) {
        const [{ metric, machine }] = seriesList;
        this.seriesList = seriesList;
        this.name = chartName(seriesList[0]);
        this.labels = seriesList.length > 1 ? lineLabels(seriesList) : [];
        this.steps = seriesList.flatMap((series) => series.steps).filter(isShown).sort(worstFirst);
        this.room = element("div.canvas-room", { "aria-hidden": true });
        this.marks = element("div.marks", { "aria-hidden": true });
        this.cursor = element("div.marks", { "aria-hidden": true });
        this.details = element("div.details", { hidden: "" });
        this.latest = element("span.latest.faint", {});
        this.element = element("div.chart", {
            tabindex: 0,
            role: "application",
            "aria-label": `${metric} of ${fullName(seriesList[0])} on ${machine}. Arrow keys go by commit.`,
        }, this.room, this.marks, this.cursor, element("div", { "aria-live": "polite" }, this.details));
        this.listen();
    }

    wake() {
        if (drawnCharts.has(this))
            return;
        this.lines = this.seriesList.map((series, index) => (
            { series, points: unpackPoints(series), color: lineColor(index), label: this.labels[index] }));
        const newest = this.lines.reduce((a, b) => (b.series.last >= a.series.last ? b : a));
        const value = newest.series.count > 0
            && element("b.plain", {}, quantity(newest.points.value.at(-1), newest.series.unit));
        const words = this.seriesList.some((series) => series.failing)
            ? [element("b.bad", {}, "failing"), value && "; last good value "] : [value && "latest "];
        this.latest.replaceChildren(...[...words, value].filter(Boolean));
        drawnCharts.add(this);
        this.draw();
    }

    sleep() {
        drawnCharts.delete(this);
        this.graph?.destroy();
        this.graph = this.lines = null;
        this.room.replaceChildren();
    }

    draw() {
        this.graph?.destroy();
        const steps = this.steps.filter((step) => step.to >= view.from && step.from <= view.to);
        const { graph, isEmpty } = plot(this.room, this.lines, steps);
        this.graph = graph;
        this.width = this.room.clientWidth;
        this.marks.replaceChildren(...this.stepLabels(steps), ...this.tagLabels());
        if (isEmpty)
            this.marks.append(element("p.vacant", {}, "No measurements in this range"));
        this.showCursor();
    }

    // Where there is no room for all, the worst have theirs.
    stepLabels(steps) {
        const taken = [];
        return steps.filter((step) => view.from <= step.at && step.at <= view.to).flatMap((step) => {
            const words = stepSize(step) + (step.accepted !== null ? " accepted" : step.creep ? " creep" : "");
            const half = 6 + 3.8 * words.length;
            const x = clamp(this.graph.toDomXCoord(step.at), half, this.width - half);
            if (taken.some((other) => Math.abs(other.x - x) < other.half + half))
                return [];
            taken.push({ x, half });
            return placed(element(`span.badge.step-label.${stepTone(step)}`, {}, words), { left: x });
        });
    }

    // Where there is no room for all, the newest have theirs.
    tagLabels() {
        let edge = this.width;
        return taggedCommits.filter((at) => view.from <= at && at <= view.to).flatMap((at) => {
            const [name] = commits[at].tags;
            const x = this.graph.toDomXCoord(at);
            const room = 8 + AXIS_LETTER_WIDTH * name.length;
            const turns = edge === this.width && x + room > edge;
            if (!turns && x + room > edge)
                return [];
            edge = turns ? x - room : x;
            const label = placed(element("span.release", {}, name), turns ? { right: this.width - x } : { left: x });
            label.classList.toggle("turned", turns);
            return label;
        });
    }

    // Every chart marks the commit, and one has its details.
    showCursor() {
        const commit = pointed?.commit ?? view.at;
        const inView = commit !== null && view.from <= commit && commit <= view.to;
        const hasDetails = inView && (pointed ? pointed.chart === this : view.chart === this.name);
        this.cursor.replaceChildren();
        this.details.hidden = !hasDetails;
        if (!inView)
            return;
        const x = this.graph.toDomXCoord(commit);
        const { y, h: height } = this.graph.getArea();
        this.cursor.append(placed(element("div.rule", {}), { left: x, height }));
        for (const { points, color } of this.lines) {
            const index = pointIndex(points, commit);
            if (index !== null)
                this.cursor.append(placed(element("div.dot", {}), {
                    left: x, top: LABEL_ROOM + this.graph.toDomYCoord(points.value[index]),
                    background: `var(--${color})`,
                }));
        }
        if (hasDetails)
            this.showDetails(commit, x, LABEL_ROOM + y + height);
    }

    // They touch the plot, so that the pointer can reach their link, and hide none of it.
    showDetails(commit, x, plotBottom) {
        if (this.described !== commit)
            this.details.replaceChildren(...describeCommit(commit, this.lines, this.steps));
        this.described = commit;
        this.details.classList.toggle("kept", !pointed);
        const { offsetWidth: width, offsetHeight: height } = this.details;
        const { top } = this.element.getBoundingClientRect();
        const above = top + plotBottom + height > innerHeight && top > height + byId("toolbar").offsetHeight;
        placed(this.details, { left: clamp(x - 40, 0, this.width - width), top: above ? -height : plotBottom });
    }

    // The nearest commit with a point or a failure, from this one on in that direction.
    stopFrom(commit, direction) {
        const stops = this.lines.flatMap(({ series, points: { at } }) => [
            at[direction > 0 ? lowerBound(at, commit) : lowerBound(at, commit + 1) - 1],
            ...series.failures.map(([first, last]) => clamp(commit, first, last)),
        ]).filter((stop) => (stop - commit) * direction >= 0);
        return stops.length ? stops.reduce((a, b) => ((b - a) * direction < 0 ? b : a)) : null;
    }

    xOf(event) {
        return event.clientX - this.element.getBoundingClientRect().left;
    }

    // Where commits are closer than pixels, a step or a failure draws the pointer to itself.
    commitNear(x) {
        const distance = (commit) => Math.abs(this.graph.toDomXCoord(commit) - x);
        const nearest = (candidates) => candidates
            .filter((commit) => commit !== null && view.from <= commit && commit <= view.to)
            .sort((a, b) => distance(a) - distance(b))[0] ?? null;
        const under = clamp(Math.round(this.graph.toDataXCoord(x)), view.from, view.to);
        const notable = nearest([
            ...this.steps.map((step) => step.at),
            ...this.seriesList.flatMap(({ failures }) => failures.map(([first, last]) => clamp(under, first, last))),
        ]);
        if (notable !== null && distance(notable) <= SNAP_PIXELS)
            return notable;
        return nearest([this.stopFrom(under, -1), this.stopFrom(under, 1)]);
    }

    listen() {
        const on = (name, handle, options) => this.element.addEventListener(name, (event) => {
            if (this.graph && (this.drag || !this.details.contains(event.target)))
                handle.call(this, event);
        }, options);
        on("pointerdown", this.press);
        on("pointermove", this.move);
        on("pointerup", this.release);
        on("pointercancel", this.endDrag);
        on("dblclick", showAllCommits);
        on("wheel", this.wheel, { passive: false });
        this.element.addEventListener("pointerleave", () => setPointed(null));
        this.element.addEventListener("keydown", (event) => {
            this.wake();
            const plain = !event.ctrlKey && !event.metaKey && !event.altKey;
            if (plain && event.target === this.element && this.actOnKey(event))
                event.preventDefault();
        });
    }

    press(event) {
        if (event.button !== 0 || !event.isPrimary)
            return;
        this.drag = { x: this.xOf(event), from: view.from, pans: event.shiftKey, moved: false };
        this.element.setPointerCapture(event.pointerId);
    }

    move(event) {
        const x = this.xOf(event);
        const { drag } = this;
        if (!drag) {
            const commit = view.chart === this.name ? null : this.commitNear(x);
            setPointed(commit === null ? null : { chart: this, commit });
            return;
        }
        drag.moved ||= Math.abs(x - drag.x) >= DRAG_PIXELS;
        if (!drag.moved)
            return;
        setPointed(null);
        if (drag.pans) {
            pan(drag.from - view.from + this.graph.toDataXCoord(drag.x) - this.graph.toDataXCoord(x));
            return;
        }
        drag.sweep ??= this.marks.appendChild(element("div.sweep", {}));
        const [left, right] = [drag.x, clamp(x, 0, this.width)].sort((a, b) => a - b);
        placed(drag.sweep, { left, width: right - left, height: this.graph.getArea().h });
    }

    release(event) {
        const { drag } = this;
        this.endDrag();
        if (drag && !drag.moved) {
            const commit = this.commitNear(drag.x);
            keep(this, view.chart === this.name && commit === view.at ? null : commit);
        } else if (drag && !drag.pans) {
            const [from, to] = [drag.x, this.xOf(event)].sort((a, b) => a - b)
                .map((x) => clamp(Math.round(this.graph.toDataXCoord(x)), view.from, view.to));
            setRange(rangeOf(from, to - from));
        }
    }

    endDrag() {
        this.drag?.sweep?.remove();
        this.drag = null;
    }

    // A pinch on a touchpad arrives as Ctrl and the wheel.
    wheel(event) {
        if (!event.ctrlKey || !event.deltaY)
            return;
        event.preventDefault();
        zoom(Math.exp(clamp(event.deltaY / 100, -0.4, 0.4)), this.graph.toDataXCoord(this.xOf(event)));
    }

    // Returns whether the key means something here.
    actOnKey({ key, shiftKey }) {
        const here = view.at ?? view.to + 1;
        const goTo = (commit) => keep(this, commit ?? view.at);
        const walk = (direction) => goTo(view.at === null
            ? this.stopFrom(view.to, -1) ?? this.stopFrom(view.to, 1)
            : this.stopFrom(clamp(here + direction * (shiftKey ? 10 : 1), 0, lastCommit), direction));
        const steps = this.steps.map((step) => step.at).sort((a, b) => a - b);
        const action = new Map([
            ["ArrowLeft", () => walk(-1)],
            ["ArrowRight", () => walk(1)],
            ["Home", () => goTo(this.stopFrom(0, 1))],
            ["End", () => goTo(this.stopFrom(lastCommit, -1))],
            ["[", () => goTo(steps.findLast((at) => at < here))],
            ["]", () => goTo(steps.find((at) => at > (view.at ?? -1)))],
            ["+", () => zoom(0.5)],
            ["=", () => zoom(0.5)],
            ["-", () => zoom(2)],
            ["0", showAllCommits],
            ["Enter", () => this.details.hidden || this.details.querySelector("a")?.click()],
        ]).get(key);
        action?.();
        return Boolean(action);
    }
}
