// Light and dark, and the contents. It runs before the page is drawn, so that nothing flashes.
"use strict";
{
    const root = document.documentElement;
    const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

    // A browser may refuse storage to a page on the file system. The choice then lasts one page.
    const withStorage = (use) => {
        try {
            return use(localStorage);
        } catch {
            return null;
        }
    };
    let choice = withStorage((storage) => storage.getItem("tiletwin-theme"));

    const applyTheme = () => {
        root.dataset.theme = choice ?? (systemIsDark.matches ? "dark" : "light");
        const button = document.getElementById("site-theme");
        if (button) button.textContent = root.dataset.theme === "dark" ? "Light" : "Dark";
    };
    applyTheme();
    systemIsDark.addEventListener("change", applyTheme);

    // Marks this page in the contents, and lists its sections under it.
    const markCurrentPage = (contents) => {
        const link = [...contents.querySelectorAll("a")]
            .find((a) => a.pathname === location.pathname);
        if (!link) return;
        link.setAttribute("aria-current", "page");
        link.after(...[...document.querySelectorAll("article h2")].map((heading) =>
            Object.assign(document.createElement("a"), {
                className: "section",
                href: `#${heading.id}`,
                textContent: heading.textContent,
            })));
    };

    addEventListener("DOMContentLoaded", () => {
        applyTheme();
        document.getElementById("site-theme").addEventListener("click", () => {
            choice = root.dataset.theme === "dark" ? "light" : "dark";
            withStorage((storage) => storage.setItem("tiletwin-theme", choice));
            applyTheme();
        });

        const menu = document.getElementById("site-menu");
        const contents = document.getElementById("site-contents");
        const open = (state) =>
            menu.setAttribute("aria-expanded", contents.classList.toggle("open", state));
        menu.addEventListener("click", () => open(undefined));
        contents.addEventListener("click", () => open(false));
        markCurrentPage(contents);
    });
}
