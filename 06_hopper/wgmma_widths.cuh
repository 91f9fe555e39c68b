/**
 * @file
 * The operands of wgmma, for each width. One instruction names up to 128 registers, and inline PTX
 * must be literal text, so the preprocessor writes it out. The standalone pairs spell out one each.
 */
#pragma once

/** @cond */
/* clang-format off */
#define EIGHT_SUMS(i) "+r"(d[i]), "+r"(d[(i) + 1]), "+r"(d[(i) + 2]), "+r"(d[(i) + 3]), \
                      "+r"(d[(i) + 4]), "+r"(d[(i) + 5]), "+r"(d[(i) + 6]), "+r"(d[(i) + 7])
#define SUMS_16 EIGHT_SUMS(0)
#define SUMS_32 SUMS_16, EIGHT_SUMS(8)
#define SUMS_48 SUMS_32, EIGHT_SUMS(16)
#define SUMS_64 SUMS_48, EIGHT_SUMS(24)
#define SUMS_80 SUMS_64, EIGHT_SUMS(32)
#define SUMS_96 SUMS_80, EIGHT_SUMS(40)
#define SUMS_112 SUMS_96, EIGHT_SUMS(48)
#define SUMS_128 SUMS_112, EIGHT_SUMS(56)
#define SUMS_144 SUMS_128, EIGHT_SUMS(64)
#define SUMS_160 SUMS_144, EIGHT_SUMS(72)
#define SUMS_176 SUMS_160, EIGHT_SUMS(80)
#define SUMS_192 SUMS_176, EIGHT_SUMS(88)
#define SUMS_208 SUMS_192, EIGHT_SUMS(96)
#define SUMS_224 SUMS_208, EIGHT_SUMS(104)
#define SUMS_240 SUMS_224, EIGHT_SUMS(112)
#define SUMS_256 SUMS_240, EIGHT_SUMS(120)

#define REGISTERS_16 "%0,%1,%2,%3,%4,%5,%6,%7"
#define REGISTERS_32 REGISTERS_16 ",%8,%9,%10,%11,%12,%13,%14,%15"
#define REGISTERS_48 REGISTERS_32 ",%16,%17,%18,%19,%20,%21,%22,%23"
#define REGISTERS_64 REGISTERS_48 ",%24,%25,%26,%27,%28,%29,%30,%31"
#define REGISTERS_80 REGISTERS_64 ",%32,%33,%34,%35,%36,%37,%38,%39"
#define REGISTERS_96 REGISTERS_80 ",%40,%41,%42,%43,%44,%45,%46,%47"
#define REGISTERS_112 REGISTERS_96 ",%48,%49,%50,%51,%52,%53,%54,%55"
#define REGISTERS_128 REGISTERS_112 ",%56,%57,%58,%59,%60,%61,%62,%63"
#define REGISTERS_144 REGISTERS_128 ",%64,%65,%66,%67,%68,%69,%70,%71"
#define REGISTERS_160 REGISTERS_144 ",%72,%73,%74,%75,%76,%77,%78,%79"
#define REGISTERS_176 REGISTERS_160 ",%80,%81,%82,%83,%84,%85,%86,%87"
#define REGISTERS_192 REGISTERS_176 ",%88,%89,%90,%91,%92,%93,%94,%95"
#define REGISTERS_208 REGISTERS_192 ",%96,%97,%98,%99,%100,%101,%102,%103"
#define REGISTERS_224 REGISTERS_208 ",%104,%105,%106,%107,%108,%109,%110,%111"
#define REGISTERS_240 REGISTERS_224 ",%112,%113,%114,%115,%116,%117,%118,%119"
#define REGISTERS_256 REGISTERS_240 ",%120,%121,%122,%123,%124,%125,%126,%127"

/* What follows the predicate. Floats have two ones, which negate neither factor. 16-bit ones also
 * say, for each factor, whether k is not contiguous. */
#define INTEGERS(a, b) ""
#define FLOATS(a, b) ", 1, 1"
#define HALVES(a, b) ", 1, 1, %" #a ", %" #b

/* One width's instruction. The last five are the numbers of the operands after the sums. */
#define WIDTH(form, ending, n, i0, i1, i2, i3, i4) \
    case n: \
        asm volatile("{ .reg .pred p; setp.ne.b32 p, %" #i2 ", 0;" \
                     " wgmma.mma_async.sync.aligned.m64n" #n form " {" REGISTERS_##n "}," \
                     " %" #i0 ", %" #i1 ", p" ending(i3, i4) "; }" \
                     : SUMS_##n \
                     : "l"(a), "l"(b), "r"((int)accumulate), \
                       "n"(int{!is_k_major(POLICY, OPERAND_A)}), \
                       "n"(int{!is_k_major(POLICY, OPERAND_B)}) \
                     : "memory"); \
        break;

/* The same with A in four registers. It always adds to the sums. */
#define WIDTH_FROM_REGISTERS(form, ending, n, i0, i1, i2, i3, i4) \
    case n: \
        asm volatile("wgmma.mma_async.sync.aligned.m64n" #n form " {" REGISTERS_##n "}," \
                     " {%" #i0 ", %" #i1 ", %" #i2 ", %" #i3 "}, %" #i4 ", 1" ending(, ) ";" \
                     : SUMS_##n \
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b) \
                     : "memory"); \
        break;

#define EVERY_WIDTH(one, form, ending) \
    one(form, ending, 16, 8, 9, 10, 11, 12) \
    one(form, ending, 32, 16, 17, 18, 19, 20) \
    one(form, ending, 48, 24, 25, 26, 27, 28) \
    one(form, ending, 64, 32, 33, 34, 35, 36) \
    one(form, ending, 80, 40, 41, 42, 43, 44) \
    one(form, ending, 96, 48, 49, 50, 51, 52) \
    one(form, ending, 112, 56, 57, 58, 59, 60) \
    one(form, ending, 128, 64, 65, 66, 67, 68) \
    one(form, ending, 144, 72, 73, 74, 75, 76) \
    one(form, ending, 160, 80, 81, 82, 83, 84) \
    one(form, ending, 176, 88, 89, 90, 91, 92) \
    one(form, ending, 192, 96, 97, 98, 99, 100) \
    one(form, ending, 208, 104, 105, 106, 107, 108) \
    one(form, ending, 224, 112, 113, 114, 115, 116) \
    one(form, ending, 240, 120, 121, 122, 123, 124) \
    one(form, ending, 256, 128, 129, 130, 131, 132)
/* clang-format on */
/** @endcond */
