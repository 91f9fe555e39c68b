/**
 * @file
 * The walkthrough's chapters.
 *
 * Doxygen's Markdown is not a code host's: it takes `#`, `%`, `@` and `<` in prose for commands,
 * names headings differently, and has no formulas without a network or TeX. So pages are turned
 * into HTML here, and Doxygen includes that, beside the reference and the source listings that it
 * makes.
 */
#pragma once
#include "../page.h"

/** Reads `folder/tags.xml`, and writes into `folder` all that Doxygen's second pass needs. */
void write_site(const char *folder);

/* ---- blocks.c ---- */

/** A page, as HTML. */
struct rendering {
    const char *title; /**< its first heading, as HTML */
    const char *html;
};

/** Turns a page into HTML. */
struct rendering render_page(struct page page);

/* ---- inline.c ---- */

/** Text with the characters that HTML would take for markup escaped. */
const char *escaped(const char *text);

/** HTML without its tags. */
const char *untagged(const char *html);

/** One paragraph's Markdown, as HTML. */
const char *render_inline(const char *markdown, struct place place);

/* ---- formula.c ---- */

/** TeX as MathML, which browsers lay out by themselves. */
const char *render_formula(const char *tex, bool display, struct place place);

/* ---- code.c ---- */

/** A block of code as HTML. Names in C link to their reference, and by choice to `source`'s. */
const char *render_code(const char *code, const char *language, const char *source);

/* ---- tags.c ---- */

/** A file, function or type that has a reference page. */
struct tag {
    const char *kind, *name, *url;
    const char *path; /**< of its file, from the repository's root; empty if Doxygen gives none */
    struct tag *next;
};

/** Reads Doxygen's tag file, and returns the first tag. */
const struct tag *read_tags(const char *path);

/** The listing of a source file, by its path or a name that only it has; or null. */
const char *listing_url(const char *name);

/** The reference of a function, or of a type; null if there is none, or it is not clear which. */
const char *reference_url(const char *name, bool type, const char *near_path);

/* ---- links.c ---- */

/** The name that Doxygen knows a page by. With `.html`, it is the page's file. */
const char *page_name(const char *path);

/** Where a link of a page leads in the site. A broken one gets a complaint. */
const char *link_url(const char *target, struct place place);

/** Notes a heading of a page, and returns the id that a code host would give it. */
const char *heading_id(const char *page_path, const char *heading);

/** Adds a file to those that the site shows, unless it is among them. */
void include_in_site(const char *path);

/** File number `index` of those, or null. */
const char *site_file(int index);

/** Once every page is rendered: complains of links to headings that do not exist. */
void check_heading_links(void);
