/**
 * @file
 * Blocks of code, coloured with the classes that Doxygen's listings use.
 */
#include "site.h"

#include <string.h>

static const char KEYWORDS[] =
    " asm bool break case char const continue default do double else enum extern false float for "
    "if "
    "inline int long return short sizeof static struct switch true typedef unsigned void volatile "
    "while int64_t uint32_t uint64_t TT_CONST TT_DEVICE TT_MAP TT_NO_UNROLL TT_UNROLL __device__ "
    "__global__ __shared__ ";

/** Returns the end of the token at `c`, and sets its class if it has one. */
static const char *scan_token(const char *c, const char **class)
{
    const char *end = c + 1;
    if (starts_with(c, "/*") || starts_with(c, "//")) {
        *class = "comment";
        return c[1] == '/'       ? strchrnul(c, '\n')
               : strstr(c, "*/") ? strstr(c, "*/") + 2
                                 : strchr(c, 0);
    }
    if (*c == '"' || *c == '\'') {
        *class = "stringliteral";
        while (*end && *end != *c && *end != '\n')
            end += *end == '\\' && end[1] ? 2 : 1;
        return end + (*end == *c);
    }
    if (*c == '#') {
        *class = "preprocessor";
        return end + name_length(end);
    }
    if (name_length(c) > 0) {
        end = c + name_length(c);
        *class = strstr(KEYWORDS, formatted(" %s ", between(c, end))) ? "keyword" : NULL;
    }
    return end;
}

static const char *render_c(const char *code, const char *source)
{
    struct text html = {0};
    const char *previous = "";
    for (const char *c = code, *end; *c; c = end) {
        const char *class = NULL;
        end = scan_token(c, &class);
        const char *token = between(c, end);
        bool type = !strcmp(previous, "struct") || !strcmp(previous, "enum");
        const char *url = source && !class && name_length(c) && (type || *end == '(')
                              ? reference_url(token, type, source)
                              : NULL;
        if (url)
            add_format(&html, "<a class=\"code\" href=\"%s\">%s</a>", url, token);
        else if (class)
            add_format(&html, "<span class=\"%s\">%s</span>", class, escaped(token));
        else
            add(&html, escaped(token));
        previous = *c == ' ' ? previous : token;
    }
    return string_of(html);
}

static const char *render_console(const char *code)
{
    struct text html = {0};
    bool continued = false;
    for (const char **line = lines_in(code).line; *line; line++) {
        if (starts_with(*line, "$ "))
            add_format(&html, "<span class=\"prompt\">$ </span><b>%s</b>\n", escaped(*line + 2));
        else
            add_format(&html, continued ? "<b>%s</b>\n" : "%s\n", escaped(*line));
        continued = (continued || starts_with(*line, "$ ")) && ends_with(*line, "\\");
    }
    return string_of(html);
}

const char *render_code(const char *code, const char *language, const char *source)
{
    const char *html = strstr(" c cpp c++ cuda ", formatted(" %s ", language))
                           ? render_c(code, source)
                       : !strcmp(language, "console") ? render_console(code)
                                                      : escaped(code);
    return formatted("<pre tabindex=\"0\"><code>%s</code></pre>\n", html);
}
