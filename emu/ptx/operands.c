/**
 * @file
 * Reads operands.
 */
#include "decoding.h"

bool more_operands(const struct decoder *d) { return !lex_at(&d->lexer, ";"); }

bool next_operand_is(const struct decoder *d, const char *mark) { return lex_at(&d->lexer, mark); }

bool accept_mark(struct decoder *d, const char *mark) { return lex_accept(&d->lexer, mark); }

static _Noreturn void refuse(struct decoder *d, struct text name, const char *reason)
{
    lex_fail(&d->lexer, "'%.*s' %s", (int)name.length, name.start, reason);
}

static struct operand wide_enough(struct decoder *d, struct text name, struct operand operand,
                                  enum ptx_type type)
{
    if (operand.bits < type_bits(type))
        refuse(d, name, "is narrower than the instruction's type");
    return operand;
}

struct operand read_destination(struct decoder *d, enum ptx_type type)
{
    struct text name = lex_name(&d->lexer);
    accept_mark(d, ",");
    if (text_is(name, "_"))
        return temporary(d, type_bits(type));
    const struct symbol *symbol = find_symbol(d, d->scope, name);
    if (!symbol || symbol->kind != SYMBOL_REGISTER)
        refuse(d, name, "is not a register");
    return wide_enough(d, name, symbol->operand, type);
}

/** The value of a name: a register's contents, or a variable's address. */
static struct operand read_named(struct decoder *d, enum ptx_type type)
{
    struct text name = lex_name(&d->lexer);
    const struct symbol *symbol = find_symbol(d, d->scope, name);
    struct operand special;
    if (!symbol && read_special_register(d, name, type, &special))
        return special;
    if (!symbol)
        refuse(d, name, "is not declared, nor a special register that the emulator knows");
    if (symbol->kind != SYMBOL_REGISTER && symbol->kind != SYMBOL_FRAME &&
        symbol->kind != SYMBOL_ADDRESS)
        refuse(d, name, "has no value");
    return wide_enough(d, name, symbol->operand, type);
}

struct operand read_source(struct decoder *d, enum ptx_type type)
{
    struct operand operand;
    if (accept_mark(d, "!"))
        operand = emit_not(d, read_named(d, PTX_PRED));
    else if (d->lexer.kind == TOKEN_NAME)
        operand = read_named(d, type);
    else
        operand = constant(d, type, literal_as(lex_literal(&d->lexer), type));
    if (operand.bits < type_bits(type))
        unsupported(d, "an operand is narrower than its type");
    accept_mark(d, ",");
    return operand;
}

int list_length(struct decoder *d)
{
    struct lexer *l = &d->lexer;
    if (!lex_at(l, "{"))
        return 1;
    const char *start = l->token.start;
    int line = l->line, length = 1;
    while (!lex_at(l, "}"))
        length += text_is(lex_next(l), ",");
    lex_seek(l, start, line);
    return length;
}

static void read_list(struct decoder *d, enum ptx_type type, int count, struct operand *list,
                      struct operand (*read_one)(struct decoder *, enum ptx_type))
{
    if (list_length(d) != count)
        unsupported(d, "it has the wrong number of operands in braces");
    bool braces = accept_mark(d, "{");
    for (int i = 0; i < count; i++)
        list[i] = read_one(d, type);
    if (braces) {
        lex_expect(&d->lexer, "}");
        accept_mark(d, ",");
    }
}

void read_destinations(struct decoder *d, enum ptx_type type, int count, struct operand *list)
{
    read_list(d, type, count, list, read_destination);
}

void read_sources(struct decoder *d, enum ptx_type type, int count, struct operand *list)
{
    read_list(d, type, count, list, read_source);
}

struct address read_address(struct decoder *d)
{
    struct lexer *l = &d->lexer;
    struct address address;
    lex_expect(l, "[");
    if (l->kind == TOKEN_NAME)
        address.base = read_named(d, PTX_U32);
    else
        address.base = constant(d, PTX_U64, lex_count(l, UINT64_MAX));
    address.offset = (int64_t)lex_offset(l);
    lex_expect(l, "]");
    accept_mark(d, ",");
    return address;
}

uint32_t read_count(struct decoder *d, uint32_t most)
{
    uint32_t count = (uint32_t)lex_count(&d->lexer, most);
    accept_mark(d, ",");
    return count;
}

bool next_operand_is_number(const struct decoder *d) { return d->lexer.kind == TOKEN_NUMBER; }
