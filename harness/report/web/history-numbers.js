// Numbers as the terminal reports show them, and round ones for an axis.
"use strict";

const BYTES = [[1, "B"], [2 ** 10, "KiB"], [2 ** 20, "MiB"], [2 ** 30, "GiB"], [2 ** 40, "TiB"]];
const SCALES = new Map([
    ["s", [[1e-9, "ns"], [1e-6, "µs"], [1e-3, "ms"], [1, "s"]]],
    ["bytes", BYTES],
    ["bytes/s", BYTES.map(([size, name]) => [size, `${name}/s`])],
]);
const AXIS_SCALES = [[1, ""], [1e3, "k"], [1e6, "M"], [1e9, "G"], [1e12, "T"], [1e15, "P"]];

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const scaleFor = (scales, value) => scales.findLast(([size]) => Math.abs(value) >= size) ?? scales[0];

function grouped(value, decimals = 0) {
    const [whole, fraction] = value.toFixed(decimals).split(".");
    return whole.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction ? `.${fraction}` : "");
}

const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

function fourDigits(value) {
    const size = Math.abs(value);
    if (size < 0.1 || size >= 1e21)
        return String(Number(value.toPrecision(4)));
    return grouped(value, (size < 10) + (size < 100) + (size < 1000));
}

function quantity(value, unit) {
    if (unit === "fraction")
        return `${(100 * value).toFixed(1)}%`;
    if (unit === "bytes/s")
        return `${quantity(value, "bytes")}/s`;
    if (unit === "bytes" && Math.abs(value) < 10000)
        return `${grouped(value)} B`;
    if (unit === "s" && value === 0)
        return "0 s";
    if (SCALES.has(unit)) {
        const [size, name] = scaleFor(SCALES.get(unit), value);
        return `${fourDigits(value / size)} ${name}`;
    }
    if (unit?.endsWith("/s") && Math.abs(value) >= 1e6) {
        const [size, name] = scaleFor(AXIS_SCALES, value);
        return `${fourDigits(value / size)} ${name} ${unit}`;
    }
    const bare = Number.isInteger(value) && Math.abs(value) < 1e21 ? grouped(value) : fourDigits(value);
    return !unit || unit === "count" ? bare : `${bare} ${unit}`;
}

function percentChange(fraction) {
    const percent = Math.abs(100 * fraction);
    return `${fraction < 0 ? "−" : "+"}${grouped(percent, (percent < 10) + (percent < 100))}%`;
}

// From zero there is no ratio, and two decimals would show an exact count's small step as none.
function stepSize(step) {
    if (step.change !== null && Math.abs(step.change) >= 0.00005)
        return percentChange(step.change);
    const delta = step.after - step.before;
    return (delta < 0 ? "−" : "+") + quantity(Math.abs(delta), step.series.unit);
}

// The next of 1, 2, 5, 10, 20 and so on.
function roundStride(least) {
    const power = 10 ** Math.floor(Math.log10(least));
    return power * [1, 2, 5, 10].find((factor) => factor * power >= least * (1 - 1e-9));
}

// About `most` round values between the two, with as many digits as tell them apart.
function valueTicks(low, high, unit, most) {
    const largest = Math.max(Math.abs(low), Math.abs(high));
    const [size, name] = unit === "fraction"
        ? [0.01, "%"] : scaleFor(SCALES.get(unit) ?? AXIS_SCALES, largest);
    const stride = roundStride((high - low) / size / most);
    const decimals = Math.max(0, -Math.floor(Math.log10(stride) + 1e-9));
    const first = Math.ceil(low / size / stride);
    return Array.from({ length: most + 1 }, (_, index) => (first + index) * stride)
        .filter((value) => value * size <= high)
        .map((value) => ({
            v: value * size,
            label: (decimals > 12 || largest > 1e21 ? value.toPrecision(3) : grouped(value, decimals))
                + (SCALES.has(unit) ? " " : "") + name,
        }));
}
