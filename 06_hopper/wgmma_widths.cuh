/**
 * @file
 * The operands of wgmma, for each width. One instruction names up to 128 registers, and inline PTX
 * must be literal text, so the preprocessor writes it out. The standalone pairs spell out one each.
 */
#pragma once

/** @cond */
/* clang-format off */
#define FOUR_SUMS(i) "+r"(d[i]), "+r"(d[(i) + 1]), "+r"(d[(i) + 2]), "+r"(d[(i) + 3])
#define SUMS_8 FOUR_SUMS(0)
#define SUMS_16 SUMS_8, FOUR_SUMS(4)
#define SUMS_24 SUMS_16, FOUR_SUMS(8)
#define SUMS_32 SUMS_24, FOUR_SUMS(12)
#define SUMS_40 SUMS_32, FOUR_SUMS(16)
#define SUMS_48 SUMS_40, FOUR_SUMS(20)
#define SUMS_56 SUMS_48, FOUR_SUMS(24)
#define SUMS_64 SUMS_56, FOUR_SUMS(28)
#define SUMS_72 SUMS_64, FOUR_SUMS(32)
#define SUMS_80 SUMS_72, FOUR_SUMS(36)
#define SUMS_88 SUMS_80, FOUR_SUMS(40)
#define SUMS_96 SUMS_88, FOUR_SUMS(44)
#define SUMS_104 SUMS_96, FOUR_SUMS(48)
#define SUMS_112 SUMS_104, FOUR_SUMS(52)
#define SUMS_120 SUMS_112, FOUR_SUMS(56)
#define SUMS_128 SUMS_120, FOUR_SUMS(60)
#define SUMS_136 SUMS_128, FOUR_SUMS(64)
#define SUMS_144 SUMS_136, FOUR_SUMS(68)
#define SUMS_152 SUMS_144, FOUR_SUMS(72)
#define SUMS_160 SUMS_152, FOUR_SUMS(76)
#define SUMS_168 SUMS_160, FOUR_SUMS(80)
#define SUMS_176 SUMS_168, FOUR_SUMS(84)
#define SUMS_184 SUMS_176, FOUR_SUMS(88)
#define SUMS_192 SUMS_184, FOUR_SUMS(92)
#define SUMS_200 SUMS_192, FOUR_SUMS(96)
#define SUMS_208 SUMS_200, FOUR_SUMS(100)
#define SUMS_216 SUMS_208, FOUR_SUMS(104)
#define SUMS_224 SUMS_216, FOUR_SUMS(108)
#define SUMS_232 SUMS_224, FOUR_SUMS(112)
#define SUMS_240 SUMS_232, FOUR_SUMS(116)
#define SUMS_248 SUMS_240, FOUR_SUMS(120)
#define SUMS_256 SUMS_248, FOUR_SUMS(124)

#define REGISTERS_8 "%0,%1,%2,%3"
#define REGISTERS_16 REGISTERS_8 ",%4,%5,%6,%7"
#define REGISTERS_24 REGISTERS_16 ",%8,%9,%10,%11"
#define REGISTERS_32 REGISTERS_24 ",%12,%13,%14,%15"
#define REGISTERS_40 REGISTERS_32 ",%16,%17,%18,%19"
#define REGISTERS_48 REGISTERS_40 ",%20,%21,%22,%23"
#define REGISTERS_56 REGISTERS_48 ",%24,%25,%26,%27"
#define REGISTERS_64 REGISTERS_56 ",%28,%29,%30,%31"
#define REGISTERS_72 REGISTERS_64 ",%32,%33,%34,%35"
#define REGISTERS_80 REGISTERS_72 ",%36,%37,%38,%39"
#define REGISTERS_88 REGISTERS_80 ",%40,%41,%42,%43"
#define REGISTERS_96 REGISTERS_88 ",%44,%45,%46,%47"
#define REGISTERS_104 REGISTERS_96 ",%48,%49,%50,%51"
#define REGISTERS_112 REGISTERS_104 ",%52,%53,%54,%55"
#define REGISTERS_120 REGISTERS_112 ",%56,%57,%58,%59"
#define REGISTERS_128 REGISTERS_120 ",%60,%61,%62,%63"
#define REGISTERS_136 REGISTERS_128 ",%64,%65,%66,%67"
#define REGISTERS_144 REGISTERS_136 ",%68,%69,%70,%71"
#define REGISTERS_152 REGISTERS_144 ",%72,%73,%74,%75"
#define REGISTERS_160 REGISTERS_152 ",%76,%77,%78,%79"
#define REGISTERS_168 REGISTERS_160 ",%80,%81,%82,%83"
#define REGISTERS_176 REGISTERS_168 ",%84,%85,%86,%87"
#define REGISTERS_184 REGISTERS_176 ",%88,%89,%90,%91"
#define REGISTERS_192 REGISTERS_184 ",%92,%93,%94,%95"
#define REGISTERS_200 REGISTERS_192 ",%96,%97,%98,%99"
#define REGISTERS_208 REGISTERS_200 ",%100,%101,%102,%103"
#define REGISTERS_216 REGISTERS_208 ",%104,%105,%106,%107"
#define REGISTERS_224 REGISTERS_216 ",%108,%109,%110,%111"
#define REGISTERS_232 REGISTERS_224 ",%112,%113,%114,%115"
#define REGISTERS_240 REGISTERS_232 ",%116,%117,%118,%119"
#define REGISTERS_248 REGISTERS_240 ",%120,%121,%122,%123"
#define REGISTERS_256 REGISTERS_248 ",%124,%125,%126,%127"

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
    one(form, ending, 24, 12, 13, 14, 15, 16) \
    one(form, ending, 32, 16, 17, 18, 19, 20) \
    one(form, ending, 40, 20, 21, 22, 23, 24) \
    one(form, ending, 48, 24, 25, 26, 27, 28) \
    one(form, ending, 56, 28, 29, 30, 31, 32) \
    one(form, ending, 64, 32, 33, 34, 35, 36) \
    one(form, ending, 72, 36, 37, 38, 39, 40) \
    one(form, ending, 80, 40, 41, 42, 43, 44) \
    one(form, ending, 88, 44, 45, 46, 47, 48) \
    one(form, ending, 96, 48, 49, 50, 51, 52) \
    one(form, ending, 104, 52, 53, 54, 55, 56) \
    one(form, ending, 112, 56, 57, 58, 59, 60) \
    one(form, ending, 120, 60, 61, 62, 63, 64) \
    one(form, ending, 128, 64, 65, 66, 67, 68) \
    one(form, ending, 136, 68, 69, 70, 71, 72) \
    one(form, ending, 144, 72, 73, 74, 75, 76) \
    one(form, ending, 152, 76, 77, 78, 79, 80) \
    one(form, ending, 160, 80, 81, 82, 83, 84) \
    one(form, ending, 168, 84, 85, 86, 87, 88) \
    one(form, ending, 176, 88, 89, 90, 91, 92) \
    one(form, ending, 184, 92, 93, 94, 95, 96) \
    one(form, ending, 192, 96, 97, 98, 99, 100) \
    one(form, ending, 200, 100, 101, 102, 103, 104) \
    one(form, ending, 208, 104, 105, 106, 107, 108) \
    one(form, ending, 216, 108, 109, 110, 111, 112) \
    one(form, ending, 224, 112, 113, 114, 115, 116) \
    one(form, ending, 232, 116, 117, 118, 119, 120) \
    one(form, ending, 240, 120, 121, 122, 123, 124) \
    one(form, ending, 248, 124, 125, 126, 127, 128) \
    one(form, ending, 256, 128, 129, 130, 131, 132)
/* clang-format on */
/** @endcond */
