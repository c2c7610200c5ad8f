// Draws lines with dygraphs. A line is { series, points, color }.
"use strict";

const X_AXIS_HEIGHT = 34;
const EDGE = 6; // pixels, so that the first and last points are whole
const PIXELS_A_COMMIT_LABEL = 120;
const AXIS_LETTER_WIDTH = 6.8;
const MOST_DOTS = 80;
const SERIES_COLORS = 4;

const cssColor = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const lineColor = (index) => `series-${index % SERIES_COLORS}`;
// dygraphs takes labels as HTML.
const asHtml = (text) => element("span", {}, text).innerHTML;

// [commit, [low, value, high]] for what is in view, and a neighbour on each side. Of the points
// that share a column of pixels, the lowest and the highest draw the same picture as all would.
function visibleCells({ series, points }, pixels) {
    const { at, value, low, high } = points;
    const perPixel = Math.max(1, (view.to - view.from) / pixels);
    const end = Math.min(lowerBound(at, view.to + 1) + 1, at.length);
    const cells = [];
    for (let next = Math.max(lowerBound(at, view.from) - 1, 0); next < end;) {
        const first = next;
        let [lowest, highest, below, above] = [first, first, 0, 0];
        for (; next < end && at[next] < at[first] + perPixel; next++) {
            lowest = value[next] < value[lowest] ? next : lowest;
            highest = value[next] > value[highest] ? next : highest;
            below += value[next] - low[next];
            above += high[next] - value[next];
        }
        for (const i of distinct([lowest, highest]))
            cells.push([at[i], [value[i] - below / (next - first), value[i], value[i] + above / (next - first)]]);
    }
    // NaN breaks a line, where null is only a commit that another line has.
    return cells.concat(series.failures.map(([first]) => [first, [NaN, NaN, NaN]]));
}

function tableOf(cellsByLine) {
    const rows = new Map();
    const rowAt = (commit) =>
        rows.get(commit) ?? rows.set(commit, [commit, ...cellsByLine.map(() => null)]).get(commit);
    rowAt(view.from); // a table may not be empty
    cellsByLine.forEach((cells, index) => {
        for (const [commit, cell] of cells)
            rowAt(commit)[index + 1] = cell;
    });
    return [...rows.values()].sort((a, b) => a[0] - b[0]);
}

// A very wide band may be cut off, but no median in view is.
function valueRange(cells) {
    const least = (column) => cells.reduce((found, [, cell]) => Math.min(found, cell[column]), Infinity);
    const most = (column) => cells.reduce((found, [, cell]) => Math.max(found, cell[column]), -Infinity);
    if (!cells.length)
        return [0, 1];
    const room = Math.max(most(1) - least(1), Math.abs(most(1)) / 20);
    let low = Math.max(least(0), least(1) - room);
    let high = Math.min(most(2), most(1) + room);
    if (view.zero)
        [low, high] = [Math.min(low, 0), Math.max(high, 0)];
    const margin = (high - low) / 12 || Math.abs(high) / 100 || 1;
    return [low >= 0 ? Math.max(low - margin, 0) : low - margin, high + margin];
}

function commitTicks(pixels) {
    const perPixel = (view.to - view.from) / pixels;
    const stride = Math.max(1, Math.ceil(perPixel * PIXELS_A_COMMIT_LABEL));
    const ticks = [];
    const newest = lastCommit - stride * Math.ceil((lastCommit - view.to) / stride);
    for (let commit = newest; commit >= view.from; commit -= stride) {
        const { hash, date } = commits[commit];
        ticks.push({ v: commit, label: `${asHtml(shortHash(hash, 7))}<br>${asHtml(date)}` });
    }
    return ticks;
}

function drawStep(context, area, graph, step) {
    const [left, middle, right] = [step.from, step.at, step.to].map((commit) => graph.toDomXCoord(commit));
    context.fillStyle = context.strokeStyle = cssColor(stepTone(step));
    context.globalAlpha = step.creep ? 0.06 : 0.13;
    context.fillRect(left, area.y, right - left, area.h);
    context.globalAlpha = 0.8;
    context.setLineDash(step.provisional || step.creep ? [3, 3] : []);
    context.beginPath();
    context.moveTo(Math.round(middle) + 0.5, area.y);
    context.lineTo(Math.round(middle) + 0.5, area.y + area.h);
    context.stroke();
}

function drawFailures(context, area, graph, failures) {
    const CROSS = 3;
    const y = area.y + area.h - 2 * CROSS - 1;
    let crossed = -Infinity;
    context.fillStyle = context.strokeStyle = cssColor("bad");
    context.setLineDash([]);
    context.lineWidth = 1.5;
    context.globalAlpha = 1;
    context.beginPath();
    for (const [first, last] of failures) {
        for (let commit = Math.max(first, view.from); commit <= Math.min(last, view.to); commit++) {
            const x = graph.toDomXCoord(commit);
            if (Math.abs(x - crossed) < 2.5 * CROSS)
                continue;
            crossed = x;
            for (const slope of [CROSS, -CROSS]) {
                context.moveTo(x - CROSS, y - slope);
                context.lineTo(x + CROSS, y + slope);
            }
        }
    }
    context.stroke();
}

// Returns the graph, which the caller destroys, and whether any point is in view.
function plot(room, lines, steps) {
    const holder = element("div", {});
    room.replaceChildren(holder);
    const { clientWidth: width, clientHeight: height } = room;
    const cellsByLine = lines.map((line) => visibleCells(line, width / 2));
    const measured = cellsByLine.flat().filter(([, cell]) => !Number.isNaN(cell[1]));
    const inView = measured.filter(([commit]) => view.from <= commit && commit <= view.to);
    const range = valueRange(inView.length > 1 ? inView : measured);
    const ticks = valueTicks(...range, lines[0].series.unit, Math.round(height / 28));
    const labelWidth = AXIS_LETTER_WIDTH * Math.max(7, ...ticks.map(({ label }) => label.length));
    const pad = EDGE * Math.max(view.to - view.from, 1) / (width - labelWidth) + (lastCommit ? 0 : 1);
    const graph = new Dygraph(holder, tableOf(cellsByLine), {
        width, height,
        labels: ["commit", ...lines.map((_, index) => `line ${index}`)],
        colors: lines.map(({ color }) => cssColor(color)),
        customBars: true,
        connectSeparatedPoints: true,
        fillAlpha: 0.2,
        strokeWidth: inView.length > width / 3 ? 1 : 1.5,
        drawPoints: inView.length <= MOST_DOTS,
        pointSize: 2,
        dateWindow: [view.from - pad, view.to + pad],
        valueRange: range,
        interactionModel: {}, // its own would keep a phone from scrolling
        legend: "never",
        rightGap: 0,
        xAxisHeight: X_AXIS_HEIGHT,
        axisLabelFontSize: 11,
        gridLineColor: cssColor("grid"),
        gridLineWidth: 1,
        axisLineColor: cssColor("line"),
        axisLineWidth: 1,
        axes: {
            x: { ticker: () => commitTicks(width - labelWidth), axisLabelWidth: 76, drawGrid: false },
            y: { ticker: () => (measured.length ? ticks : []), axisLabelWidth: labelWidth },
        },
        underlayCallback(context, area, drawn) {
            context.save();
            context.beginPath();
            context.rect(area.x, area.y, area.w, area.h);
            context.clip();
            steps.forEach((step) => drawStep(context, area, drawn, step));
            drawFailures(context, area, drawn, lines.flatMap(({ series }) => series.failures));
            context.restore();
        },
    });
    return { graph, isEmpty: !inView.length };
}
