/**
 * @file
 * From a line of text to a call.
 */
#include "task.h"

#include "../../../06_hopper/hopper_policy.h"
#include "../../../host/check/program.h"
#include "../../../host/fields.h"
#include "../../../host/words.h"
#include "../split_names.h"

#include <stdlib.h>

const char *const fp8_names[] = {"fast", "promoted", "blocks", NULL};
const char *const method_names[] = {"back-to-back", "isolated", "host", NULL};

static const char *const blanks = " \t\r";

static bool parse_setting(struct task *task, char *word, struct error *error)
{
    enum { BATCH, POLICY_TEXT, SPLIT, SLICES, FP8, TIMING, NAME };
    static const char *const keys[] = {"BATCH", "POLICY", "SPLIT", "SLICES",
                                       "FP8",   "TIMING", "NAME",  NULL};
    char *value = word;
    int key, choice = 0;
    if (!parse_choice("a setting", strsep(&value, "="), keys, &key, error))
        return false;
    if (!value)
        return fail(error, "%s has no value: write %s=...", word, word);
    bool ok = true;
    switch (key) {
    case BATCH: return parse_number(word, value, 1, INT_MAX, &task->product.batch, error);
    case SPLIT: return parse_choice(word, value, split_names, &task->split, error);
    case SLICES: return parse_number(word, value, 0, INT_MAX, &task->slices, error);
    case POLICY_TEXT: task->policy = value; break;
    case NAME: task->name = value; break;
    case FP8:
        ok = parse_choice(word, value, fp8_names, &choice, error);
        task->product.fp8 = (enum fp8_mode)choice;
        break;
    default:
        ok = parse_choice(word, value, method_names, &choice, error);
        task->product.method = (enum method)choice;
    }
    return ok;
}

static bool parse_task(struct task *task, char *line, struct error *error)
{
    static const char *const types[] = {"f32", "f64", "f16",  "bf16", "tf32", "s8",
                                        "u8",  "s32", "e4m3", "e5m2", NULL};
    static const char *const layouts[] = {"rr", "rc", "cr", "cc", NULL};
    char *rest = NULL, *words[4];
    int in, out, pair;
    struct shape s;
    for (int i = 0; i < 4; i++)
        if (!(words[i] = strtok_r(i == 0 ? line : NULL, blanks, &rest)))
            return fail(error,
                        "a job starts with IN OUT LAYOUTS MxNxK, as in bf16 bf16 rc 16x4096x4096");
    if (!parse_choice("IN", words[0], types, &in, error) ||
        !parse_choice("OUT", words[1], types, &out, error) ||
        !parse_choice("LAYOUTS", words[2], layouts, &pair, error) ||
        !parse_shape("the shape", words[3], &s, error))
        return false;
    if (s.m == 0 || s.n == 0 || s.k == 0)
        return fail(error, "the shape is %s, which leaves nothing to time", words[3]);
    if (size_of((enum type)out) == 1 || out == TF32)
        return fail(error, "OUT is %s, and must be f16, bf16, f32, f64 or s32", words[1]);
    *task = (struct task){.product = {(enum type)in, (enum type)out, (enum layout)(pair / 2),
                                      (enum layout)(pair % 2), s, 1, FAST, BACK_TO_BACK},
                          .name = ""};
    for (char *word; (word = strtok_r(NULL, blanks, &rest));)
        if (!parse_setting(task, word, error))
            return false;
    double m = s.m, n = s.n, k = s.k;
    return (m * k + k * n + m * n) * task->product.batch <= 0x1p36 ||
           fail(error, "the matrices have over 2^36 elements, which no GPU has room for");
}

bool parse_tasks(struct tasks *tasks, const char *text, struct error *error)
{
    size_t most = (size_t)tasks->count + 1;
    for (const char *c = text; *c; c++)
        most += *c == '\n';
    struct task *items = allocate((ptrdiff_t)most, sizeof *items);
    for (int i = 0; i < tasks->count; i++)
        items[i] = tasks->items[i];
    tasks->items = items;

    char *rest = formatted("%s", text);
    for (int number = 1; rest; number++) {
        struct error why;
        char *line = strsep(&rest, "\n");
        line[strcspn(line, "#")] = 0;
        if (line[strspn(line, blanks)] && !parse_task(&items[tasks->count++], line, &why))
            return fail(error, "line %d: %s", number, why.message);
    }
    return true;
}

struct problem product_problem(struct product p)
{
    struct shape s = p.shape;
    struct problem q = {
        .a = dense_matrix(NULL, p.in, p.layout_a, s.m, s.k),
        .b = dense_matrix(NULL, p.in, p.layout_b, s.k, s.n),
        .d = dense_matrix(NULL, p.out, ROW_MAJOR, s.m, s.n),
        .batch = {p.batch, (int64_t)s.m * s.k, (int64_t)s.k * s.n, .d = (int64_t)s.m * s.n}};
    if (is_fp8(p.in))
        q.scale_a = q.scale_b = dense_matrix(NULL, F32, ROW_MAJOR, 1, 1);
    if (is_fp8(p.in) && p.fp8 == BLOCKS) { /* laid out as cuBLASLt requires */
        int depth = ceil_div(s.k, SCALE_BLOCK);
        q.scale_a = dense_matrix(NULL, F32, COLUMN_MAJOR, s.m, depth);
        q.scale_b = dense_matrix(NULL, F32, COLUMN_MAJOR, depth, ceil_div(s.n, SCALE_BLOCK));
        q.scale_b.ld = round_up(depth, 4);
    }
    return q;
}

static struct tt_matrix view_of(struct matrix m, int64_t batch_stride)
{
    return (struct tt_matrix){m.data, (int32_t)m.type, (int32_t)m.layout, m.rows, m.columns,
                              m.ld,   batch_stride};
}

struct tt_call task_call(const struct task *task, struct problem q)
{
    struct tt_call call = tt_default_call();
    call.a = view_of(q.a, q.batch.a);
    call.b = view_of(q.b, q.batch.b);
    call.d = view_of(q.d, q.batch.d);
    call.batch = q.batch.count;
    call.device = TT_GPU;
    call.policy = task->policy;
    call.split = task->split;
    call.slices = task->slices;
    if (is_fp8(q.a.type)) {
        call.scale_a = view_of(q.scale_a, 0);
        call.scale_b = view_of(q.scale_b, 0);
        call.scaling = task->product.fp8 == BLOCKS ? TT_PER_BLOCK : TT_PER_TENSOR;
        call.fast_accumulation = task->product.fp8 == FAST;
    }
    return call;
}

/** A named policy has one kernel for each kind of split, whatever the shape. */
static bool share_a_kernel(const struct task *x, const struct task *y)
{
    struct product p = x->product, q = y->product;
    return x->policy && y->policy && x->split == y->split && (x->slices > 1) == (y->slices > 1) &&
           p.in == q.in && p.out == q.out && p.layout_a == q.layout_a && p.layout_b == q.layout_b &&
           p.fp8 == q.fp8 && (p.batch > 1) == (q.batch > 1) && strcmp(x->policy, y->policy) == 0;
}

struct compilation {
    struct task **distinct;
    int capability;
};

/** Other failures may be the shape's, so they are left for each task to meet. They cost nothing. */
static bool compile(void *context, int i, struct error *error)
{
    const struct compilation *c = context;
    struct task *task = c->distinct[i];
    struct tt_call call = task_call(task, product_problem(task->product));
    enum tt_status status = tt_compile(&call, c->capability);
    (void)error;
    if (status == TT_COMPILER_FAILED || status == TT_NO_COMPILER) {
#pragma omp critical
        task->refusal = formatted("%s", tt_message());
    }
    return true;
}

void compile_tasks(struct tasks tasks, int capability)
{
    struct compilation c = {allocate(tasks.count + 1, sizeof(struct task *)), capability};
    int *like = allocate(tasks.count + 1, sizeof *like), count = 0;
    struct error unused;
    for (int i = 0; i < tasks.count; i++) {
        while (like[i] < count && !share_a_kernel(c.distinct[like[i]], &tasks.items[i]))
            like[i]++;
        if (like[i] == count)
            c.distinct[count++] = &tasks.items[i];
    }
    build_each(compile, &c, count, &unused);
    for (int i = 0; i < tasks.count; i++)
        tasks.items[i].refusal = c.distinct[like[i]]->refusal;
}
