/**
 * @file
 * Lets the pages of a tiny project drift, and expects the tool to see it.
 */
#include "project.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(drift, .init = enter_project, .fini = leave_project);

static const char SOURCE[] = "static int twice(int x);\n"
                             "\n"
                             "enum { SMALL = 1, LARGE = 2 };\n"
                             "\n"
                             "/** Calls twice(). */\n"
                             "struct pair user(void) { return pair_of(twice(LARGE), '}'); }\n"
                             "\n"
                             "struct pair {\n"
                             "    int a, b;\n"
                             "};\n"
                             "\n"
                             "/** Doubles. */\n"
                             "static int twice(int x)\n"
                             "{\n"
                             "    int y = x; /* } */\n"
                             "\n"
                             "    if (x)\n"
                             "        y += x;\n"
                             "    return y;\n"
                             "}\n";

static void write_excerpt_page(const char *mark)
{
    replace_file("a.c", SOURCE);
    replace_file("README.md", formatted("<!-- excerpt: %s -->\n```c\n```\nAfter.\n", mark));
}

static void expect_excerpt(const char *mark, const char *code)
{
    write_excerpt_page(mark);
    expect_run("pages refresh && pages check", 0, "refreshed");
    cr_expect_str_eq(contents_of("README.md"),
                     formatted("<!-- excerpt: %s -->\n```c\n%s```\nAfter.\n", mark, code));
}

Test(drift, an_excerpt_is_a_definition_with_its_comment)
{
    expect_excerpt("a.c twice", strstr(SOURCE, "/** Doubles"));
    expect_excerpt("a.c pair LARGE",
                   "struct pair {\n    int a, b;\n};\n\nenum { SMALL = 1, LARGE = 2 };\n");
    expect_excerpt("a.c twice from \"if (x)\" to \"y +=\"", "if (x)\n    y += x;\n");
}

Test(drift, an_excerpt_with_no_name_is_the_whole_file) { expect_excerpt("a.c", SOURCE); }

Test(drift, a_measured_table_is_what_was_recorded)
{
    run("mkdir docs/plots");
    replace_file("docs/plots/h100.csv", "kernel,m,n,k,teraflops,cublas_teraflops,ratio,result\n"
                                        "\"+ pad\",8,8,8,1.00,400,0.0025,ok\n"
                                        "\"a, b\",8,8,8,40.04,400,0.1001,ok\n"
                                        "\"+ pad\",8,8,8,120.12,400,0.3003,ok\n"
                                        "\"a, b\",2,4,8,4.00,8,0.5,ok\n");
    const char *mark = "<!-- measured: \"a, b\" \"+ pad\" \"a, b\" at 2x4x8 as Small -->\n";
    replace_file("README.md", formatted("%s\nAfter.\n", mark));
    expect_run("pages refresh && pages check", 0, "refreshed");
    cr_expect_str_eq(contents_of("README.md"),
                     formatted("%s| On an H100, at 8x8x8 | TFLOP/s | Of cuBLAS's speed | Gain |\n"
                               "|---|--:|--:|--:|\n"
                               "| a, b | 40.0 | 0.10 | |\n"
                               "| + pad | 120 | 0.30 | 3.00× |\n"
                               "| Small, at 2x4x8 | 4.0 | 0.50 | |\n\nAfter.\n",
                               mark));
    expect_run("sed -i s/120.12/130/ docs/plots/h100.csv && pages check", 1, "figures is stale");
    expect_run("sed -i s/2x4x8/2x4x9/ README.md && pages check", 1, "no row 'a, b' at 2x4x9");
}

Test(drift, a_suite_is_summed_up_and_its_losses_are_listed)
{
    run("mkdir docs/plots");
    replace_file("docs/plots/x.csv", "name,m,n,k,batch,timing,policy,split,slices,us,cublas_us,"
                                     "ratio,least,greatest,check,machine\n"
                                     "a/b,1,100,100,1,,p,parallel,1,4,2,0.5,0.4,0.6,ok,\n"
                                     "a/b,100,100,100,3,,p,stream,1,2,16,8,7,9,ok,\n"
                                     "c/d,200,100,100,1,,,parallel,0,,,,,,failed,\n");
    replace_file("README.md", "<!-- suites: x as All x of a/b from 2 to 100 as Some -->\n\n"
                              "<!-- suites: losses x -->\n\n<!-- suites: rows x -->\n");
    expect_run("pages refresh && pages check", 0, "refreshed");
    expect_run("cat README.md", 0,
               "| All | 2, and 1 not timed | 1 | 2.00 | 0.50 | 1×100×100 |\n"
               "| Some | 1 | 0 | 8.00 | 8.00 | 3 of 100×100×100 |\n");
    expect_run("cat README.md", 0, "| a, b | 1: 0.50 |\n| c, d | 200: not timed |\n");
    expect_run("cat README.md", 0, "`p, Stream-K` | 3.0 | 0.4 | 8.000 (7.000–9.000) |\n");
    expect_run("sed -i s/0.5,/0.7,/ docs/plots/x.csv && pages check", 1, "figures is stale");
    expect_run("sed -i 's/of a/of z/' README.md && pages check", 1, "must pick some rows");
}

Test(drift, a_call_is_listed_as_running_only_if_it_is_exported)
{
    run("mkdir -p emu/stand_ins && echo cudaFree cudaInvented_v2 >emu/stand_ins/libcudart.txt");
    replace_file("README.md", "<!-- supported: libcudart -->\n");
    expect_run("pages refresh && pages check", 0, "refreshed");
    expect_run("grep '`cudaFree` .* | `cudaInvented` |$' README.md", 0, "| others |");
    expect_run("echo cudaAnother >>emu/stand_ins/libcudart.txt && pages check", 1,
               "what is supported is stale");
    expect_run("sed -i s/libcudart/libnone/ README.md && pages check", 1, "called 'libnone'");
}

Test(drift, a_changed_source_makes_its_excerpt_stale)
{
    write_excerpt_page("a.c twice");
    expect_run("pages refresh && sed -i 's/y += x/y *= 2/' a.c && pages check", 1,
               "README.md:2: the excerpt of a.c twice is stale");
    cr_expect(strstr(contents_of("README.md"), "y += x"), "a check changed the page");
    expect_run("sed -i s/twice/doubled/ a.c && pages refresh", 1, "does not define 'twice'");
}

Test(drift, a_wrong_mark_is_explained)
{
    static const char *const cases[][2] = {
        {"<!-- excerpt: b.c f -->\n```c\n```\n", "there is no file 'b.c'"},
        {"<!-- excerpt: a.c twice from \"z\" -->\n```c\n```\n", "has \"z\""},
        {"<!-- excerpt: a.c twice -->\nProse.\n", "a fenced block must follow"},
        {"```c\nint x;\n", "never closes"},
        {"```\n$ ls\n```\n", "```console"},
        {"<!-- console: slow -->\n```console\n$ ls\n```\n", "'slow' is none of"},
        {"<!-- console: run-by ci -->\n```sh\nls\n```\n", "'ci' is not one"},
        {"<!-- figure: tiletwin show lanes -->\n![x](x.svg)\n", "docs/figures/NAME.svg"},
        {"<!-- figure: tiletwin show lane -->\n![x](docs/figures/x.svg)\n", "no picture 'lane'"},
    };
    replace_file("a.c", SOURCE);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        replace_file("README.md", cases[i][0]);
        expect_run("pages check", 1, cases[i][1]);
    }
}

Test(drift, a_figure_is_what_its_command_draws)
{
    replace_file("docs/a.md", "<!-- figure: tiletwin show lanes -->\n![Lanes](figures/x.svg)\n");
    expect_run("pages check", 1, "docs/figures/x.svg is stale");
    expect_run("pages refresh && pages check && cat docs/figures/x.svg", 0, "Lanes: simt_f32");
    expect_run("sed -i 's/show lanes/& --op mma/' docs/a.md && pages check", 1, "is stale");
    expect_run("rm docs/a.md && pages check", 1, "no page has a command for this figure");
}

static void expect_block(const char *mark, const char *block, int status, const char *part)
{
    replace_file("README.md", formatted("<!-- console: %s -->\n```console\n%s```\n", mark, block));
    expect_run("pages run", status, part);
}

Test(drift, quoted_output_must_be_the_real_one)
{
    expect_block("", "$ seq 3\n1\n2\n3\n$ x=4\n$ echo $x\n4\n", 0, "3 commands");
    expect_block("", "$ seq 20\n...\n7\n...\n20\n", 0, "0 faults");
    expect_block("", "$ echo a b c\na ...\n", 0, "0 faults");
    expect_block("", "$ echo a b c\na ... c\n", 1, "parts from the page");
    expect_block("varies", "$ echo '###....... 3'\n####...... 4\n", 0, "0 faults");
    expect_block("", "$ echo '###.......'\n####......\n", 1, "parts from the page");
    expect_block("", "$ cat <<END\n> a*b\n> END\na*b\n$ echo a \\\n  b\na b\n", 0, "2 commands");
    expect_block("", "$ seq 3\n1\n2\n", 1, "README.md:3: the output of 'seq 3'");
    expect_block("", "$ seq 3\n...\n3\n...\n2\n", 1, "It printed:\n1\n2\n3\n");
    expect_block("", "$ echo axb\na*b\n", 1, "parts from the page");
    expect_block("", "$ echo '  1.25 ms'\n310 ms\n", 1, "parts from the page");
    expect_block("varies", "$ echo '  1.25 ms'\n310 ms\n", 0, "0 faults");
    expect_block("any /tmp/x", "$ echo in /a/b now\nin /tmp/x now\n", 0, "0 faults");
    expect_block("any /tmp/x", "$ echo in /a/b then\nin /tmp/x now\n", 1, "parts from the page");
    expect_block("varies", "$ echo '  1.25 s'\n310 ms\n", 1, "parts from the page");
}

Test(drift, a_command_fails_only_where_the_page_says_so)
{
    expect_block("", "$ false\n$ true\n", 1, "ended with status 1");
    expect_block("fails", "$ ls nothing\nls: ...\n", 0, "0 faults");
    expect_block("fails", "$ true\n", 1, "marked 'fails', and did not");
    expect_block("", "$ exit\n$ true\n", 1, "ended the shell");
    expect_block("gpu", "$ false\n", 0, "0 commands");
    expect_run("pages run-gpu", 1, "ended with status 1");
    replace_file("README.md", "```sh\ntrue\nfalse\n```\n");
    expect_run("pages run", 1, "README.md:3: 'false' ended");
}

Test(drift, an_edit_stays_in_its_scratch_copy)
{
    replace_file("a.c", "old\n");
    replace_file("README.md", "<!-- console: scratch -->\n```console\n$ echo new >a.c\n```\n"
                              "```console\n$ cat a.c && touch made\nold\n```\n"
                              "<!-- console: continues -->\n```console\n$ cat a.c\nnew\n```\n"
                              "<!-- console: scratch -->\n```console\n$ cat a.c\nold\n```\n");
    expect_run("pages run", 0, "4 commands");
    cr_expect(!contents_of("made") && strcmp(contents_of("a.c"), "old\n") == 0);
}
