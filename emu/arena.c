/**
 * @file
 * Arenas, growing arrays and an open-addressed hash table.
 */
#include "arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 1 << 16,
    CACHE_LINE = 64,
    FIRST_CAPACITY = 8,
    CANNOT_RUN = 125, /* the exit status of a program that the emulator could not run */
};

struct arena_chunk {
    struct arena_chunk *older;
    char *next, *end;
};

struct table_entry {
    uint64_t number;
    struct text name;
    void *value;
};

struct text text_of(const char *string) { return (struct text){string, strlen(string)}; }

bool text_is(struct text text, const char *string)
{
    return strncmp(string, text.start, text.length) == 0 && string[text.length] == '\0';
}

void *must_have(void *memory)
{
    if (!memory) {
        fputs("tiletwin: the emulator has run out of memory\n", stderr);
        exit(CANNOT_RUN);
    }
    return memory;
}

void *arena_allocate(struct arena *arena, size_t bytes)
{
    bytes = (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    struct arena_chunk *chunk = arena->newest;
    if (!chunk || bytes > (size_t)(chunk->end - chunk->next)) {
        size_t room = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        chunk = must_have(calloc(1, sizeof *chunk + CACHE_LINE + room));
        chunk->next = (char *)(chunk + 1);
        chunk->next += -(uintptr_t)chunk->next % CACHE_LINE;
        chunk->end = chunk->next + room;
        chunk->older = arena->newest;
        arena->newest = chunk;
    }
    chunk->next += bytes;
    return chunk->next - bytes;
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t item_bytes)
{
    if (count == 0)
        return arena_allocate(arena, FIRST_CAPACITY * item_bytes);
    /* Capacities are powers of two, so the count alone tells when the array is full. */
    if (count < FIRST_CAPACITY || (count & (count - 1)))
        return items;
    return memcpy(arena_allocate(arena, 2 * count * item_bytes), items, count * item_bytes);
}

char *arena_string(struct arena *arena, struct text text)
{
    return memcpy(arena_allocate(arena, text.length + 1), text.start, text.length);
}

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_chunk *chunk = arena->newest;
        arena->newest = chunk->older;
        free(chunk);
    }
}

void *heap_grow(void *items, size_t count, size_t *capacity, size_t item_bytes)
{
    if (count < *capacity)
        return items;
    size_t old = *capacity;
    *capacity = count < FIRST_CAPACITY ? FIRST_CAPACITY : 2 * count;
    char *grown = must_have(realloc(items, *capacity * item_bytes));
    memset(grown + old * item_bytes, 0, (*capacity - old) * item_bytes);
    return grown;
}

/** The entry that holds a key, or the empty one where it would go. */
static struct table_entry *find_entry(const struct table *table, uint64_t number, struct text name)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t hash = (number ^ number >> 32) * golden_ratio;
    for (size_t i = 0; i < name.length; i++)
        hash = (hash ^ (unsigned char)name.start[i]) * golden_ratio;
    for (size_t i = hash >> 32;; i++) {
        struct table_entry *entry = &table->entries[i & (table->capacity - 1)];
        if (!entry->value || (entry->number == number && entry->name.length == name.length &&
                              memcmp(entry->name.start, name.start, name.length) == 0))
            return entry;
    }
}

void *table_get(const struct table *table, uint64_t number, struct text name)
{
    return table->count ? find_entry(table, number, name)->value : NULL;
}

void table_set(struct arena *arena, struct table *table, uint64_t number, struct text name,
               void *value)
{
    if (2 * table->count >= table->capacity) {
        struct table old = *table;
        table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
        table->entries = arena_allocate(arena, table->capacity * sizeof *table->entries);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].value)
                *find_entry(table, old.entries[i].number, old.entries[i].name) = old.entries[i];
    }
    struct table_entry *entry = find_entry(table, number, name);
    table->count += !entry->value;
    *entry = (struct table_entry){number, name, value};
}
