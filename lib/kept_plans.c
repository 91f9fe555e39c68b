/**
 * @file
 * A set-associative cache of plans, which all threads share.
 *
 * Each entry has a sequence lock: a version, which is odd while the entry is written. A reader that
 * sees it change has missed. So nobody waits, not even the child of a fork, and readers write
 * nothing that other cores would have to fetch.
 */
#include "kept_plans.h"

#include <stdatomic.h>

/** With a few hundred plans in use, no set is likely to overflow. */
enum { SET_BITS = 7, WAYS = 8 };

/** What is kept for a key. */
struct value {
    struct plan plan;
    struct needs needs;
    uint64_t digest;
};

enum {
    WORD = sizeof(uint64_t),
    KEY_WORDS = sizeof(struct plan_key) / WORD,
    VALUE_WORDS = sizeof(struct value) / WORD,
};
_Static_assert(sizeof(struct plan_key) % WORD == 0 && sizeof(struct value) % WORD == 0,
               "both are copied in whole words");

struct entry {
    atomic_uint version;
    _Atomic uint64_t key[KEY_WORDS]; /**< in an unused one, a capability of 0 matches no call */
    _Atomic uint64_t value[VALUE_WORDS];
};

static struct set {
    atomic_uint writes; /**< the oldest entry is the next to go */
    struct entry entries[WAYS];
} sets[1 << SET_BITS];

/** The words of a key that are in use. */
static int words_in(const struct plan_key *key)
{
    return ceil_div((int)offsetof(struct plan_key, policy) + key->policy_bytes, WORD);
}

bool key_of(struct plan_key *key, const struct tt_call *call, struct request r)
{
    size_t bytes = call->policy ? strlen(call->policy) + 1 : 0;
    if (bytes > sizeof key->policy)
        return false;
    *key = (struct plan_key){r.in,        r.out,           r.layout_a, r.layout_b,
                             r.bias,      call->bias.type, r.relu,     r.capability,
                             r.batch,     r.promote,       r.scales,   call->slices,
                             call->split, r.shape,         (int)bytes, ""};
    if (call->policy)
        memcpy(key->policy, call->policy, bytes);
    return true;
}

static uint64_t word_of(const void *object, int i)
{
    uint64_t word;
    memcpy(&word, (const char *)object + i * WORD, WORD);
    return word;
}

/** Fibonacci hashing: the factor is 2^64 over the golden ratio, and the top bits are the best. */
static struct set *set_of(const struct plan_key *key)
{
    uint64_t hash = 0;
    for (int i = 0, words = words_in(key); i < words; i++)
        hash = (hash ^ hash >> 32 ^ word_of(key, i)) * 0x9e3779b97f4a7c15;
    return &sets[hash >> (64 - SET_BITS)];
}

/* Each word is read with acquire and written with release. So a reader that sees a new word then
 * sees a new version. */
static bool read_entry(struct entry *e, const struct plan_key *key, struct value *value)
{
    unsigned version = e->version;
    for (int i = 0, words = words_in(key); i < words; i++)
        if (atomic_load_explicit(&e->key[i], memory_order_acquire) != word_of(key, i))
            return false;
    for (int i = 0; i < VALUE_WORDS; i++) {
        uint64_t word = atomic_load_explicit(&e->value[i], memory_order_acquire);
        memcpy((char *)value + i * WORD, &word, WORD);
    }
    return version % 2 == 0 && e->version == version;
}

bool recall_plan(const struct plan_key *key, struct job *job)
{
    struct set *set = set_of(key);
    struct value value;
    for (int way = 0; way < WAYS; way++) {
        if (read_entry(&set->entries[way], key, &value)) {
            job->plan = value.plan, job->needs = value.needs, job->digest = value.digest;
            return true;
        }
    }
    return false;
}

void keep_plan(const struct plan_key *key, const struct job *job)
{
    struct set *set = set_of(key);
    struct entry *e = &set->entries[set->writes++ % WAYS];
    struct value value = {job->plan, job->needs, job->digest};
    unsigned version = e->version;
    if (version % 2 != 0 || !atomic_compare_exchange_strong(&e->version, &version, version + 1))
        return; /* another thread is writing it */
    for (int i = 0; i < words_in(key); i++)
        atomic_store_explicit(&e->key[i], word_of(key, i), memory_order_release);
    for (int i = 0; i < VALUE_WORDS; i++)
        atomic_store_explicit(&e->value[i], word_of(&value, i), memory_order_release);
    e->version = version + 2;
}
