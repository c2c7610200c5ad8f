// Shows each flame graph in a frame of its own, where its script can reach nothing of the page's.
"use strict";

const GRAPH_NAMES = { diff: "Difference", base: "Base", head: "Head" };
// For what the graph's script adds above it, which wraps where it is narrow.
const controlsHeight = (width) => (width < 700 ? 230 : 70);

function showFlames(holder) {
    const pictures = readData(holder.dataset.graphs);
    const save = element("a", {}, "Save as SVG");
    const buttons = Object.entries(GRAPH_NAMES).map(([kind, name]) => {
        const button = element("button", { "data-kind": kind }, name);
        button.addEventListener("click", () => show(kind));
        return button;
    });

    function show(kind) {
        const picture = pictures[kind];
        const height = Number(/<svg [^>]*height="(\d+)"/.exec(picture)[1]) + controlsHeight(holder.clientWidth);
        URL.revokeObjectURL(save.href);
        save.href = URL.createObjectURL(new Blob([picture], { type: "image/svg+xml" }));
        save.download = `${kind}.svg`;
        for (const button of buttons)
            button.setAttribute("aria-pressed", button.dataset.kind === kind);
        // A new frame each time, since a new address would be a step for the Back button.
        holder.querySelector("iframe")?.remove();
        holder.append(element("iframe", {
            sandbox: "allow-scripts", title: `Flame graph: ${GRAPH_NAMES[kind]}`, height, src: save.href,
        }));
    }

    holder.append(element("nav", { "aria-label": "Flame graphs" }, buttons, save));
    show("diff");
}

const nearTheWindow = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        nearTheWindow.unobserve(target);
        showFlames(target);
    }
}, { rootMargin: "2000px" });
document.querySelectorAll(".flames").forEach((holder) => nearTheWindow.observe(holder));
