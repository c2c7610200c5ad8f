// Zoom, search and keys. Names are only ever read from and written to textContent.
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const HTML = "http://www.w3.org/1999/xhtml";
const MARGIN = 10;
const LEAST_WIDTH = 280;
const SLACK = 1e-8; // for the rounding of a frame's position
const HINT = "Click or tap a frame to zoom, or move with the arrow keys and press Enter. / searches, and Esc resets.";

const picture = document.documentElement;
const frameGroup = document.getElementById("frames");
const frames = Array.from(frameGroup.children, (group) => {
    const [title, box, label] = group.children;
    const [name, costs] = title.textContent.split("\n");
    const left = Number(group.dataset.left);
    const right = left + Number(group.dataset.share);
    return { group, box, label, name, costs, left, right, y: box.y.baseVal.value, callees: [] };
});
const frameOf = new Map(frames.map((frame) => [frame.group, frame]));
const framesTop = frames[0]?.y ?? picture.height.baseVal.value;
const framesHeight = picture.height.baseVal.value - framesTop;
let zoomed = frames[0];
let selected = null;
let width = picture.width.baseVal.value;

// From left to right, each caller comes before its callees.
const inOrder = [...frames].sort((a, b) => (Math.abs(a.left - b.left) > SLACK ? a.left - b.left : a.y - b.y));
inOrder.reduce((previous, frame) => {
    for (frame.caller = previous; frame.caller?.y >= frame.y;)
        frame.caller = frame.caller.caller;
    frame.caller?.callees.push(frame);
    return frame;
}, undefined);

function add(parent, namespace, tag, attributes, text = "") {
    const element = document.createElementNS(namespace, tag);
    for (const [name, value] of Object.entries(attributes))
        element.setAttribute(name, value);
    element.textContent = text;
    return parent.appendChild(element);
}

// Without this, a phone lays a standalone SVG out for a desktop, and shrinks it.
add(picture, HTML, "meta", { name: "viewport", content: "width=device-width, initial-scale=1" });
const addBlock = (id) => add(add(picture, SVG, "foreignObject", { width: "100%" }), HTML, "div", { id });
const still = document.getElementById("still");
const [title, ...noteTexts] = Array.from(still.children, (line) => line.textContent);
const characterWidth = still.children[1].getComputedTextLength() / Array.from(noteTexts[0]).length || 7.3;
still.remove();
const notes = addBlock("notes");
noteTexts.forEach((text) => add(notes, HTML, "div", { class: "note" }, text));
const header = addBlock("header");
const controls = add(header, HTML, "div", { id: "controls" });
add(controls, HTML, "div", { id: "title" }, title);
const matched = add(controls, HTML, "div", { id: "matched", "aria-live": "polite" });
const searchBox = add(controls, HTML, "input",
    { id: "search", placeholder: "Text or regex", "aria-label": "Search", spellcheck: false });
const resetButton = add(controls, HTML, "button", { id: "reset" }, "Reset");
const statusLine = add(header, HTML, "div", { id: "status", "aria-live": "polite" }, HINT);
for (const [name, value] of Object.entries({ tabindex: 0, role: "application", "aria-label": HINT }))
    frameGroup.setAttribute(name, value);

function clipped(text, pixels) {
    const room = Math.floor(pixels / characterWidth);
    if (room < 3)
        return "";
    const characters = Array.from(text.slice(0, 2 * room + 2));
    return characters.length <= room ? text : characters.slice(0, room - 1).join("") + "…";
}

function contains(outer, inner) {
    return outer.left <= inner.left + SLACK && inner.right <= outer.right + SLACK;
}

// Most frames are too narrow for one, and an empty label would still be slow to lay out.
function setLabel(frame, x, text) {
    if (!text) {
        frame.label?.remove();
        frame.label = null;
        return;
    }
    frame.label ??= add(frame.group, SVG, "text", { y: frame.y + 12 });
    frame.label.setAttribute("x", x);
    frame.label.textContent = text;
}

function draw() {
    for (const frame of frames) {
        const isCaller = frame.y < zoomed.y;
        const shown = isCaller ? contains(frame, zoomed) : contains(zoomed, frame);
        frame.group.classList.toggle("hidden", !shown);
        frame.group.classList.toggle("caller", isCaller);
        if (!shown)
            continue;
        const span = isCaller ? zoomed : frame;
        const scale = (width - 2 * MARGIN) / (zoomed.right - zoomed.left);
        const x = MARGIN + (span.left - zoomed.left) * scale;
        const pixels = (span.right - span.left) * scale;
        frame.box.setAttribute("x", x);
        frame.box.setAttribute("width", pixels > 3 ? pixels - 0.6 : pixels);
        setLabel(frame, x + 3, clipped(frame.name, pixels - 5));
    }
}

// What is typed is text, such as "f(int*)" or "operator+", unless it looks like a regular expression
// and no name holds it. Only a capital makes case matter.
function matcher(typed) {
    const anyCase = typed === typed.toLowerCase();
    const holdsText = (name) => (anyCase ? name.toLowerCase() : name).includes(typed);
    const isText = !/[\^$|\\[]|\.[*+?]/.test(typed) || /operator ?[^\w.\\]+$/.test(typed);
    if (isText || frames.some((frame) => holdsText(frame.name)))
        return holdsText;
    try {
        const regex = new RegExp(typed, anyCase ? "i" : "");
        return (name) => regex.test(name);
    } catch {
        return holdsText;
    }
}

const isMatch = (frame) => frame.group.classList.contains("match");

// A match below another match adds nothing to the share.
function describeMatches() {
    for (const frame of inOrder)
        frame.covered = Boolean(frame.caller) && (frame.caller.covered || isMatch(frame.caller));
    const outermost = inOrder.filter((frame) => isMatch(frame) && !frame.covered);
    const share = (field) =>
        `${(100 * outermost.reduce((sum, { group }) => sum + Number(group.dataset[field]), 0)).toFixed(2)}%`;
    if (!outermost.length)
        return searchBox.value ? "no match" : "";
    return "base" in frames[0].group.dataset
        ? `${share("base")} of base, ${share("head")} of head` : `${share("share")} matched`;
}

function search() {
    const typed = searchBox.value;
    const matches = matcher(typed);
    for (const frame of frames.slice(1))
        frame.group.classList.toggle("match", typed !== "" && matches(frame.name));
    matched.textContent = describeMatches();
}

function describe(frame) {
    statusLine.textContent = frame ? `${frame.name}: ${frame.costs}` : HINT;
}

function select(frame) {
    selected?.group.classList.remove("selected");
    selected = frame;
    selected?.group.classList.add("selected");
    describe(selected);
}

function zoomTo(frame) {
    zoomed = frame;
    draw();
}

// Zooms out and scrolls as far as it takes to see it.
function goTo(frame) {
    if (!frame)
        return;
    select(frame);
    while (zoomed.caller && !contains(zoomed, frame) && !contains(frame, zoomed))
        zoomTo(zoomed.caller);
    const { top, bottom } = frame.box.getBoundingClientRect();
    scrollBy(0, Math.min(top - header.offsetHeight, 0) + Math.max(bottom - innerHeight, 0));
}

function reset() {
    searchBox.value = "";
    search();
    select(null);
    zoomTo(frames[0]);
}

function fitWindow() {
    width = Math.max(LEAST_WIDTH, (visualViewport.width * visualViewport.scale) | 0);
    picture.removeAttribute("viewBox");
    picture.setAttribute("width", width);
    const top = header.offsetHeight + notes.offsetHeight;
    for (const block of [header, notes])
        block.parentNode.setAttribute("height", block.offsetHeight);
    notes.parentNode.setAttribute("y", header.offsetHeight);
    frameGroup.setAttribute("transform", `translate(0 ${top - framesTop})`);
    picture.setAttribute("height", top + framesHeight);
    draw();
}

function actionFor({ key, ctrlKey, metaKey, altKey, target }) {
    const here = selected ?? zoomed;
    const beside = (step) => {
        const row = inOrder.filter((frame) => frame.y === here.y);
        return row[row.indexOf(here) + step];
    };
    const nextMatch = () => inOrder.slice(inOrder.indexOf(here) + 1).find(isMatch) ?? inOrder.find(isMatch);
    const widest = (a, b) => (b.right - b.left > a.right - a.left ? b : a);
    if (key === "Escape")
        return reset;
    if (target === searchBox)
        return { Enter: () => goTo(nextMatch()), ArrowDown: () => frameGroup.focus({ preventScroll: true }) }[key];
    if (key === "/" || (key === "f" && (ctrlKey || metaKey)))
        return () => searchBox.focus();
    return here && !ctrlKey && !metaKey && !altKey && target !== resetButton && {
        ArrowUp: () => goTo(here.caller ?? here),
        ArrowDown: () => goTo(here.callees.length ? here.callees.reduce(widest) : here),
        ArrowLeft: () => goTo(beside(-1)),
        ArrowRight: () => goTo(beside(1)),
        Enter: () => zoomTo(here),
    }[key];
}

const frameAt = (event) => frameOf.get(event.target.parentNode);

frameGroup.addEventListener("click", (event) => {
    select(frameAt(event) ?? selected);
    zoomTo(frameAt(event) ?? zoomed);
});
frameGroup.addEventListener("focus", () => select(selected ?? zoomed));
// A finger has no pointer that stays over the frame which it tapped.
picture.addEventListener("pointermove", (event) => {
    if (event.pointerType === "mouse")
        describe(frameAt(event) ?? selected);
});
searchBox.addEventListener("input", search);
resetButton.addEventListener("click", reset);
window.addEventListener("keydown", (event) => {
    const action = actionFor(event);
    if (action) {
        event.preventDefault();
        action();
    }
});
window.addEventListener("resize", fitWindow);
window.addEventListener("scroll", () => header.parentNode.setAttribute("y", window.scrollY));
fitWindow();
