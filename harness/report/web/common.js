// What every page needs. Users' text only ever becomes a text node or an attribute's value.
"use strict";

const byId = (id) => document.getElementById(id);
const readData = (id) => JSON.parse(byId(id).textContent);

// element("a.faint", { href }, "text", child). Falsy children are left out.
function element(selector, attributes, ...children) {
    const [tag, ...classes] = selector.split(".");
    const made = document.createElement(tag);
    made.classList.add(...classes);
    for (const [name, value] of Object.entries(attributes))
        made.setAttribute(name, value);
    made.append(...children.flat(Infinity).filter(Boolean));
    return made;
}

const theme = {
    system: matchMedia("(prefers-color-scheme: dark)"),
    chosen: null,
    onChange() {},

    isDark: () => (theme.chosen ? theme.chosen === "dark" : theme.system.matches),

    apply() {
        document.documentElement.dataset.theme = theme.isDark() ? "dark" : "light";
        byId("theme")?.replaceChildren(theme.isDark() ? "Light" : "Dark");
        theme.onChange();
    },

    // A choice that agrees with the system is forgotten, so that the page follows it again.
    toggle() {
        const dark = !theme.isDark();
        theme.chosen = dark === theme.system.matches ? null : dark ? "dark" : "light";
        theme.withStorage((storage) => storage.setItem("benchreg-theme", theme.chosen ?? ""));
        theme.apply();
    },

    withStorage(use) {
        try {
            return use(localStorage);
        } catch {
            return null; // a sandboxed page has none
        }
    },
};

theme.chosen = theme.withStorage((storage) => storage.getItem("benchreg-theme"));
theme.apply();
theme.system.addEventListener("change", theme.apply);
addEventListener("DOMContentLoaded", () => {
    const button = byId("theme");
    button.hidden = false;
    button.title = "Switch between light and dark";
    button.textContent = theme.isDark() ? "Light" : "Dark";
    button.addEventListener("click", theme.toggle);
});
