/**
 * @file
 * TeX to MathML, by recursive descent. A command that is not known here fails the build.
 */
#include "site.h"

#include <ctype.h>
#include <string.h>

/** Each table is pairs of words: a command, and what it stands for. */
static const char LETTERS[] =
    " alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ kappa κ lambda λ"
    " mu μ nu ν pi π rho ρ sigma σ tau τ phi ϕ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ"
    " Lambda Λ Pi Π Sigma Σ Phi Φ Omega Ω ell ℓ infty ∞ top ⊤ ";
static const char OPERATORS[] =
    " times × cdot ⋅ div ÷ pm ± oplus ⊕ otimes ⊗ ast ∗ le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ lt &lt;"
    " gt &gt; ll ≪ gg ≫ approx ≈ sim ∼ equiv ≡ propto ∝ in ∈ to → rightarrow → leftarrow ← gets ←"
    " Rightarrow ⇒ mapsto ↦ land ∧ lor ∨ mid ∣ ldots … dots … cdots ⋯ sum ∑ prod ∏ bmod mod"
    " mod mod % % &amp; &amp; # # _ _ ";
static const char BRACKETS[] =
    " lceil ⌈ rceil ⌉ lfloor ⌊ rfloor ⌋ langle ⟨ rangle ⟩ lvert | rvert |"
    " vert | lVert ‖ rVert ‖ | ‖ { { } } lbrace { rbrace } ";
static const char SPACES[] = " , 0.17 : 0.22 ; 0.28 ! 0 quad 1 qquad 2 ";
static const char ACCENTS[] = " hat ^ widehat ^ tilde ~ bar ¯ overline ¯ ";
static const char FUNCTIONS[] = " min min max max log log ln ln exp exp gcd gcd ";
static const char FONTS[] = " text mtext texttt mtext textrm mtext mathrm mi mathit mi mathbf mi"
                            " mathtt mi mathsf mi operatorname mi ";

struct parser {
    const char *at;
    struct place place;
};

static const char *look_up(const char *table, const char *name)
{
    for (const char *key; *(key = next_word(&table));) {
        const char *value = next_word(&table);
        if (strcmp(key, name) == 0)
            return value;
    }
    return NULL;
}

static char peek(struct parser *p)
{
    p->at += strspn(p->at, " \n");
    return *p->at;
}

static bool take(struct parser *p, const char *text)
{
    peek(p);
    bool found = starts_with(p->at, text);
    p->at += found ? strlen(text) : 0;
    return found;
}

static const char *give_up(struct parser *p, const char *why)
{
    complain(p->place, "in a formula: %s", why);
    p->at = "";
    return "";
}

/** One character, with all of its bytes in UTF-8. */
static const char *take_character(struct parser *p)
{
    const char *begin = p->at;
    p->at += *p->at != 0;
    while ((*p->at & 0xc0) == 0x80)
        p->at++;
    return escaped(between(begin, p->at));
}

static const char *take_command_name(struct parser *p)
{
    const char *begin = p->at;
    while (isalpha((unsigned char)*p->at))
        p->at++;
    return p->at > begin ? between(begin, p->at) : take_character(p);
}

static const char *parse_row(struct parser *p);
static const char *parse_atom(struct parser *p, bool argument);

static const char *parse_delimiter(struct parser *p)
{
    const char *symbol =
        take(p, "\\") ? look_up(BRACKETS, take_command_name(p)) : take_character(p);
    if (!symbol)
        return give_up(p, "\\left and \\right need a bracket");
    return *symbol == '.' ? "" : formatted("<mo>%s</mo>", symbol);
}

static const char *parse_words(struct parser *p, const char *element)
{
    if (!take(p, "{") || !strchr(p->at, '}'))
        return give_up(p, "text needs braces around it");
    struct text t = {0};
    while (!starts_with(p->at, "}") && *p->at) {
        p->at += *p->at == '\\';
        const char *character = take_character(p);
        add(&t, *character == ' ' ? "&#160;" : character);
    }
    take(p, "}");
    return formatted("<%1$s mathvariant=\"normal\">%2$s</%1$s>", element, string_of(t));
}

static const char *parse_command(struct parser *p)
{
    const char *name = take_command_name(p), *found;
    if (!strcmp(name, "frac") || !strcmp(name, "tfrac") || !strcmp(name, "dfrac")) {
        const char *above = parse_atom(p, true);
        return formatted("<mfrac>%s%s</mfrac>", above, parse_atom(p, true));
    }
    if (!strcmp(name, "sqrt"))
        return formatted("<msqrt>%s</msqrt>", parse_atom(p, true));
    if (!strcmp(name, "left")) {
        const char *opening = parse_delimiter(p), *inside = parse_row(p);
        if (!take(p, "\\right"))
            return give_up(p, "a \\left has no \\right");
        return formatted("<mrow>%s%s%s</mrow>", opening, inside, parse_delimiter(p));
    }
    if (starts_with(name, "big") || starts_with(name, "Big"))
        return parse_atom(p, true);
    if ((found = look_up(LETTERS, name)) || (found = look_up(FUNCTIONS, name)))
        return formatted("<mi mathvariant=\"normal\">%s</mi>", found);
    if ((found = look_up(OPERATORS, name)))
        return formatted("<mo>%s</mo>", found);
    if ((found = look_up(BRACKETS, name)))
        return formatted("<mo stretchy=\"false\" lspace=\"0\" rspace=\"0\">%s</mo>", found);
    if ((found = look_up(SPACES, *name == ' ' ? ";" : name)))
        return formatted("<mspace width=\"%sem\"></mspace>", found);
    if ((found = look_up(ACCENTS, name)))
        return formatted("<mover accent=\"true\">%s<mo>%s</mo></mover>", parse_atom(p, true),
                         found);
    if ((found = look_up(FONTS, name)))
        return parse_words(p, found);
    return give_up(p, formatted("\\%s is not known: rephrase it, or add it to %s", name, __FILE__));
}

/** As an `argument`, a number is one digit: x^10 is x to the 1, times 0. */
static const char *parse_atom(struct parser *p, bool argument)
{
    char c = peek(p);
    if (take(p, "{")) {
        const char *inside = parse_row(p);
        return take(p, "}") ? formatted("<mrow>%s</mrow>", inside) : give_up(p, "a { has no }");
    }
    if (take(p, "\\"))
        return parse_command(p);
    if (!c || strchr("}^_&", c))
        return give_up(p, formatted("something is missing before '%s'", p->at));
    const char *text = take_character(p);
    if (isalpha((unsigned char)c)) /* italic by style, since few fonts have the italic letters */
        return formatted("<mi mathvariant=\"normal\" class=\"variable\">%s</mi>", text);
    if (isdigit((unsigned char)c)) {
        const char *begin = p->at - 1;
        while (!argument && isdigit((unsigned char)p->at[*p->at == '.']))
            p->at++;
        return formatted("<mn>%s</mn>", between(begin, p->at));
    }
    if (strchr("()[]|/", c))
        return formatted("<mo stretchy=\"false\" lspace=\"0\" rspace=\"0\">%s</mo>", text);
    return formatted("<mo>%s</mo>", c == '-' ? "−" : c == '\'' ? "′" : c == '~' ? "&#160;" : text);
}

static const char *parse_scripted(struct parser *p)
{
    const char *base = parse_atom(p, false), *below = NULL, *above = NULL;
    while ((peek(p) == '_' && !below) || (peek(p) == '^' && !above)) {
        const char **script = *p->at++ == '_' ? &below : &above;
        *script = parse_atom(p, true);
    }
    if (!below && !above)
        return base;
    bool limits = !strcmp(base, "<mo>∑</mo>") || !strcmp(base, "<mo>∏</mo>");
    const char *element = formatted("m%s%s",
                                    !below   ? ""
                                    : limits ? "under"
                                             : "sub",
                                    !above   ? ""
                                    : limits ? "over"
                                             : "sup");
    return formatted("<%1$s>%2$s%3$s%4$s</%1$s>", element, base, below ? below : "",
                     above ? above : "");
}

static bool ends_row(struct parser *p)
{
    return !peek(p) || peek(p) == '}' ||
           (starts_with(p->at, "\\right") && !starts_with(p->at, "\\rightarrow"));
}

static const char *parse_row(struct parser *p)
{
    struct text t = {0};
    while (!ends_row(p))
        add(&t, parse_scripted(p));
    return string_of(t);
}

const char *render_formula(const char *tex, bool display, struct place place)
{
    struct parser p = {tex, place};
    const char *row = parse_row(&p);
    if (peek(&p))
        give_up(&p, formatted("nothing opens '%s'", p.at));
    return formatted(display ? "<div class=\"scroll\"><math display=\"block\">%s</math></div>\n"
                             : "<math>%s</math>",
                     row);
}
