/**
 * @file
 * Holds a pair's twin to the twin of the policy that it spells out. Each agrees with its own
 * kernel, so all four then have the same bits.
 */
#include "../../common/host_matrix.h"
#include "../../common/standalone.h"
#include "../diff.h"
#include "../words.h"
#include "pairs.h"
#include "trial.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

bool load_pair_twin(struct pair_program *p, struct error *error)
{
    char folder[PATH_MAX];
    if (!make_temporary_folder(folder, error))
        return false;
    const char *source = formatted("%s_twin.c", p->stem),
               *name = formatted("%s_twin", p->pair->name);
    const char *output = formatted("%s/%s.so", folder, name);
    /* CC may be several words. There is no OpenMP, whose threads would not survive a fork(). */
    struct process cc = {LIST("sh", "-c", "exec ${CC:-cc} \"$@\"", "cc", "-O1", "-ffp-contract=off",
                              "-Icommon", "-shared", "-fPIC", source, "-o", output, "-Wl,-z,defs",
                              "-lm"),
                         CAPTURE_TOGETHER, NULL};
    struct ending ending = {0};
    bool ok = !is_utf16(source, error) && run_process(cc, &ending, error);
    if (ok && ending.status != 0) {
        fputs(ending.out, stderr);
        ok = fail(error, "%s did not compile: the compiler's message is above", source);
    }
    void *library = ok ? dlopen(output, RTLD_NOW) : NULL;
    ok = ok && (library || fail(error, "cannot load %s: %s", source, dlerror())) &&
         ((p->twin = dlsym(library, name)) ||
          fail(error, "%s must define `void %s(struct gemm g)`", source, name));
    free(ending.out);
    remove_folder(folder);
    return ok;
}

static struct matrix new_matrix(enum type type, int rows, int columns)
{
    return dense_matrix(allocate((ptrdiff_t)rows * columns, (size_t)size_of(type)), type, ROW_MAJOR,
                        rows, columns);
}

static struct matrix random_input(enum type type, int rows, int columns, uint64_t seed)
{
    struct matrix m = new_matrix(type, rows, columns);
    fill_matrix(m, RANDOM_DATA, seed);
    return m;
}

/** A twin that is being edited may crash or loop, so it runs in a process of its own. */
static bool run_apart(const struct pair_program *p, struct gemm g, struct error *why)
{
    int status = 0;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(TIMEOUT_SECONDS);
        ((void (*)(struct gemm))p->twin)(g);
        fflush(stdout); /* a learner's printf() */
        _exit(0);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return cannot("start a process for", p->pair->name, why);
    if (!WIFSIGNALED(status))
        return true;
    fail(why, "%s_twin.c, at %dx%dx%d, ", p->stem, g.M, g.N, g.K);
    return WTERMSIG(status) == SIGALRM
               ? fail_more(why, "was still running after %d seconds.", TIMEOUT_SECONDS)
               : fail_more(why, "crashed: %s.", strsignal(WTERMSIG(status)));
}

static bool same_as_policy(const struct pair_program *p, struct matrix d, struct matrix expected,
                           struct error *why)
{
    char ours[ELEMENT_TEXT_BYTES], theirs[ELEMENT_TEXT_BYTES];
    struct difference x = diff_matrices(d, expected);
    return x.count == 0 ||
           fail(why,
                "D(%d, %d): the pair's twin has %s, and the policy's %s.\n"
                "%lld of %d elements differ. If the pair is meant to add in another order now,\n"
                "give it another policy in %s/check.c.",
                x.first.row, x.first.column, describe_element(ours, d.type, matrix_get(d, x.first)),
                describe_element(theirs, d.type, matrix_get(expected, x.first)), (long long)x.count,
                d.rows * d.columns, formatted("%.*s", (int)strcspn(p->stem, "/"), p->stem));
}

enum twin_verdict hold_twin_to_policy(const struct pair_program *p, int seed, struct error *why)
{
    const struct pair *pair = p->pair;
    struct shape s = pair->shape;
    enum type in = variant_needs(&p->policy).tensor_cores ? F16 : F32;
    uint64_t seeds = (uint64_t)seed * SEEDS_PER_CASE;
    struct given given = {.a = random_input(in, s.m, s.k, seeds + SLOT_A),
                          .b = random_input(in, s.k, s.n, seeds + SLOT_B),
                          .d = new_matrix(pair->half_out ? F16 : F32, s.m, s.n),
                          .alpha = 1,
                          .slices = max_of(pair->slices, 1)};
    if (pair->epilogue) {
        given.c = random_input(F32, s.m, s.n, seeds + SLOT_C);
        given.bias = random_input(F32, 1, s.n, seeds + SLOT_BIAS);
        given.alpha = 0.7F, given.beta = -1.3F;
    }
    if (!run_twin_on(&p->policy, given, why))
        return TWIN_STOPPED;

    /* D alone has to come back from the twin's process. */
    ptrdiff_t elements = (ptrdiff_t)s.m * s.n, sums = elements * given.slices;
    struct matrix d = given.d;
    size_t bytes = (size_t)(elements * size_of(d.type));
    d.data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (d.data == MAP_FAILED) {
        out_of_memory(why);
        return TWIN_STOPPED;
    }
    struct gemm g = {s.m,
                     s.n,
                     s.k,
                     given.a.data,
                     given.b.data,
                     .D = memset(d.data, poison_byte(d.type), bytes),
                     .alpha = (float)given.alpha,
                     .beta = (float)given.beta,
                     .C = (const float *)given.c.data,
                     .bias = (const float *)given.bias.data,
                     .partial = allocate(sums, sizeof(float)),
                     .sms = 2, /* so that a persistent block takes several tiles */
                     .D_writer = allocate(elements, sizeof(struct writer)),
                     .partial_writer = allocate(sums, sizeof(struct writer))};
    enum twin_verdict verdict = !run_apart(p, g, why)                ? TWIN_STOPPED
                                : same_as_policy(p, d, given.d, why) ? TWIN_SAME
                                                                     : TWIN_DIFFERENT;
    munmap(d.data, bytes);
    return verdict;
}
