// The search box. It looks through every section of every page, and the names in the reference.
"use strict";
{
    const MOST_RESULTS = 20;
    const box = document.getElementById("site-search");
    const results = document.getElementById("site-results");

    const decoder = document.createElement("textarea");
    const decoded = (html) => {
        if (!html.includes("&")) return html;
        decoder.innerHTML = html;
        return decoder.value;
    };

    // The index is a script, since a page on the file system may not fetch. It loads at first use.
    let loading;
    const loadIndex = () => loading ??= new Promise((resolve) => {
        const script = Object.assign(document.createElement("script"), { src: "search-index.js" });
        script.onload = () => resolve(SEARCH_INDEX.map((entry) => {
            const [url, heading, page, text] = entry.map(decoded);
            return { url, heading, page, text };
        }));
        document.head.append(script);
    });

    // 0 unless every word is there. An exact name comes first, then sections, then other names.
    const score = (entry, words) => {
        const heading = entry.heading.toLowerCase(), text = entry.text.toLowerCase();
        const bare = (name) => name.replace(/^struct |\(\)$/g, "");
        let points = bare(heading) === bare(words.join(" ")) ? 100 : 0;
        for (const word of words) {
            const inText = Math.min(text.split(word).length - 1, 8);
            const inHeading = !heading.includes(word) ? 0 : text ? 10 : 1 / heading.length;
            if (inText + inHeading === 0) return 0;
            points += inText + inHeading;
        }
        return points;
    };

    const element = (name, ...children) => {
        const made = document.createElement(name);
        made.append(...children);
        return made;
    };

    const resultLink = ({ url, heading, page, text }, word) => {
        const link = element("a", element("b", heading), " ", element("small", page));
        link.href = url;
        const at = text.toLowerCase().indexOf(word), end = at + word.length;
        if (at >= 0) {
            link.append(element("span", at > 40 ? "…" : "", text.slice(Math.max(0, at - 40), at),
                element("mark", text.slice(at, end)), text.slice(end, end + 90), "…"));
        }
        return link;
    };

    const search = async () => {
        const index = await loadIndex();
        const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
        const links = index.map((entry) => ({ entry, points: score(entry, words) }))
            .filter(({ points }) => points > 0)
            .sort((a, b) => b.points - a.points)
            .slice(0, MOST_RESULTS)
            .map(({ entry }) => resultLink(entry, words[0]));
        results.replaceChildren(...links);
        if (links.length === 0) results.append(element("p", "Nothing has all those words."));
        results.hidden = words.length === 0;
    };

    box.addEventListener("input", search);
    box.addEventListener("focus", search);
    addEventListener("click", (event) => {
        if (event.target !== box) results.hidden = true;
    });
    addEventListener("keydown", (event) => {
        const stops = [box, ...results.querySelectorAll("a")];
        const at = stops.indexOf(document.activeElement);
        if (event.key === "/" && at < 0) box.focus();
        else if (event.key === "Escape" && at >= 0) results.hidden = true;
        else if (event.key === "Enter" && at === 0) stops[1]?.click();
        else if (event.key === "ArrowDown" && at >= 0) stops[at + 1]?.focus();
        else if (event.key === "ArrowUp" && at > 0) stops[at - 1].focus();
        else return;
        event.preventDefault();
    });
}
