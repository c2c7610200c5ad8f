// Zoom and search. Names are only ever read from and written to textContent.
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const HTML = "http://www.w3.org/1999/xhtml";
const CONTROLS_WIDTH = 480;
const LEAST_WIDTH = 280;
const SLACK = 1e-8; // for the rounding of a frame's position
const HINT = "Click a frame to zoom, press / to search, and Esc to undo both.";

const picture = document.documentElement;
const header = document.getElementById("header");
const statusLine = document.getElementById("status");
const frames = Array.from(document.getElementById("frames").children, (group) => {
    const [title, box, label] = group.children;
    const [name, costs] = title.textContent.split("\n");
    const left = Number(group.dataset.left);
    const right = left + Number(group.dataset.share);
    return { group, box, label, name, costs, left, right, y: box.y.baseVal.value };
});
const frameOf = new Map(frames.map((frame) => [frame.group, frame]));
const margin = statusLine.x.baseVal[0].value;
let zoomed = frames[0];
let width = picture.width.baseVal.value;

function add(parent, namespace, tag, attributes) {
    const element = document.createElementNS(namespace, tag);
    for (const [name, value] of Object.entries(attributes))
        element.setAttribute(name, value);
    return parent.appendChild(element);
}

const holder = add(header, SVG, "foreignObject", { y: 4, width: CONTROLS_WIDTH, height: 28 });
const controls = add(holder, HTML, "div", { id: "controls" });
const matched = add(controls, HTML, "span", { id: "matched" });
const searchBox = add(controls, HTML, "input",
    { id: "search", placeholder: "Search (regex)", "aria-label": "Search", spellcheck: false });
const resetButton = add(controls, HTML, "button", { id: "reset" });
resetButton.textContent = "Reset";

statusLine.textContent = HINT;
const characterWidth = statusLine.getComputedTextLength() / HINT.length || 7.3;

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
        const scale = (width - 2 * margin) / (zoomed.right - zoomed.left);
        const x = margin + (span.left - zoomed.left) * scale;
        const pixels = (span.right - span.left) * scale;
        frame.box.setAttribute("x", x);
        frame.box.setAttribute("width", pixels > 3 ? pixels - 0.6 : pixels);
        setLabel(frame, x + 3, clipped(frame.name, pixels - 5));
    }
}

// A name such as "f(int*)" is found as it is written, too. Only a capital makes case matter.
function matcher(typed) {
    const anyCase = typed === typed.toLowerCase();
    const holdsText = (name) => (anyCase ? name.toLowerCase() : name).includes(typed);
    try {
        const regex = new RegExp(typed, anyCase ? "i" : "");
        return (name) => holdsText(name) || regex.test(name);
    } catch {
        return holdsText;
    }
}

// A match below another match adds nothing to the share.
function coveredShare(found) {
    let covered = 0;
    let end = 0;
    for (const frame of found.sort((a, b) => a.left - b.left)) {
        covered += Math.max(0, frame.right - Math.max(end, frame.left));
        end = Math.max(end, frame.right);
    }
    return covered;
}

function search() {
    const typed = searchBox.value;
    const matches = matcher(typed);
    const found = frames.slice(1).filter(
        (frame) => frame.group.classList.toggle("match", typed !== "" && matches(frame.name)));
    if (found.length)
        matched.textContent = `${(100 * coveredShare(found)).toFixed(2)}% matched`;
    else
        matched.textContent = typed ? "no match" : "";
}

function reset() {
    searchBox.value = "";
    zoomed = frames[0];
    search();
    draw();
}

function describe(frame) {
    if (!frame)
        return HINT;
    const room = width - 2 * margin - (frame.costs.length + 2) * characterWidth;
    return `${clipped(frame.name, room)}: ${frame.costs}`;
}

function fitWindow() {
    width = Math.max(LEAST_WIDTH, (window.visualViewport?.width ?? width) | 0);
    const controlsWidth = Math.min(CONTROLS_WIDTH, width - 2 * margin);
    picture.removeAttribute("viewBox");
    picture.setAttribute("width", width);
    holder.setAttribute("x", width - margin - controlsWidth);
    holder.setAttribute("width", controlsWidth);
    // On a phone, the controls take its place.
    document.getElementById("title").style.display = width < 1.5 * CONTROLS_WIDTH ? "none" : "";
    draw();
}

const frameAt = (event) => frameOf.get(event.target.parentNode);

picture.addEventListener("click", (event) => {
    zoomed = frameAt(event) ?? zoomed;
    draw();
});
picture.addEventListener("mouseover", (event) => {
    statusLine.textContent = describe(frameAt(event));
});
searchBox.addEventListener("input", search);
resetButton.addEventListener("click", reset);
window.addEventListener("keydown", (event) => {
    const wantsSearch = event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey));
    if (event.key === "Escape") {
        reset();
    } else if (wantsSearch && event.target !== searchBox) {
        event.preventDefault();
        searchBox.focus();
    }
});
window.addEventListener("resize", fitWindow);
window.addEventListener("scroll", () => {
    header.setAttribute("transform", `translate(0 ${window.scrollY})`);
});
fitWindow();
