/**
 * @file
 * Recordings: what an H100 gave for each case, as digests.
 */
#include "recording.h"

#include "../../os/files.h"
#include "../diff.h"
#include "../words.h"
#include "program.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char first_line[] = "tiletwin-recording 1\n";

/** One digest for all members. A lone matrix has its own. */
static uint64_t digest_buffer(const struct buffer *b)
{
    uint64_t digest = digest_matrix(b->m);
    for (int member = 1; member < buffer_members(b); member++)
        digest = mix(digest) ^ digest_matrix(buffer_member(b, member));
    return digest;
}

uint64_t record_key(const struct trial *t)
{
    uint64_t key = mix(digest_variant(t->variant) ^ (uint64_t)t->c.slices);
    /* D is among the inputs when it starts as C. */
    for (int s = 0; s < SLOTS; s++)
        if (t->slot[s].name && (s < SLOT_INSIDES || s == SLOT_D))
            key = mix(key ^ digest_buffer(&t->slot[s]));
    return key;
}

struct record record_of(const struct trial *t, uint64_t key)
{
    struct record record = {.key = key};
    const char *label = t->variant->driver->label;
    for (int i = 0; i < OUTPUTS; i++)
        if (t->slot[SLOT_INSIDES + i].name)
            record.digests[i] = digest_buffer(&t->slot[SLOT_INSIDES + i]);
    snprintf(record.label, sizeof record.label, "%s%s%s %s", t->variant->name, *label ? " " : "",
             label, t->c.name);
    return record;
}

const struct record *recording_find(const struct recording *r, uint64_t key)
{
    for (int i = 0; i < r->count; i++)
        if (r->records[i].key == key)
            return &r->records[i];
    return NULL;
}

bool recording_add(struct recording *r, struct record record, struct error *error)
{
    struct record *more = realloc(r->records, ((size_t)r->count + 1) * sizeof record);
    if (!more)
        return out_of_memory(error);
    r->records = more;
    r->records[r->count++] = record;
    return true;
}

/** Reads a digest and the space after it, and moves `text` past them. */
static bool parse_digest(const char **text, uint64_t *digest)
{
    size_t digits = strspn(*text, "0123456789abcdef");
    *digest = strtoull(*text, NULL, 16);
    *text += digits;
    return digits >= 1 && digits <= 16 && *(*text)++ == ' ';
}

static bool parse_record(const char *line, struct record *record)
{
    bool ok = parse_digest(&line, &record->key);
    for (int i = 0; i < OUTPUTS; i++)
        ok = ok && parse_digest(&line, &record->digests[i]);
    return ok && sscanf(line, "%95[^\r\n]", record->label) == 1;
}

/** Whether a line is the first of a file in this format. A checkout may have changed its ending. */
static bool is_first_line(const char *line)
{
    return strcspn(line, "\r\n") == sizeof first_line - 2 &&
           strncmp(line, first_line, sizeof first_line - 2) == 0;
}

bool recording_read(struct recording *r, const char *path, struct error *error)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return errno == ENOENT || cannot("read", path, error);
    char line[256];
    int number = 2;
    bool ok = fgets(line, sizeof line, file) && is_first_line(line) &&
              fgets(line, sizeof line, file) && sscanf(line, "gpu %95[^\r\n]", r->gpu) == 1;
    if (!ok)
        fail(error, "%s is not a recording in format 1", path);
    while (ok && fgets(line, sizeof line, file)) {
        struct record record;
        number++;
        ok = parse_record(line, &record) ? recording_add(r, record, error)
                                         : fail(error, "%s:%d is damaged", path, number);
    }
    fclose(file);
    return ok || fail_more(error, ". Restore it with git, or run `make record` on an H100.");
}

bool recording_read_layer(struct recording *r, const struct layer *layer, struct error *error)
{
    return recording_read(r, formatted("%s/" FIRST_RECORDING, layer->folder), error) &&
           recording_read(r, formatted("%s/" ADDED_RECORDING, layer->folder), error);
}

bool recording_write(const struct recording *r, const char *path, struct error *error)
{
    char draft[PATH_MAX];
    snprintf(draft, sizeof draft, "%s.new", path);
    FILE *file = create_file(draft, "w", error);
    if (!file)
        return false;
    fprintf(file, "%sgpu %s\n", first_line, r->gpu);
    for (const struct record *record = r->records; record < r->records + r->count; record++) {
        fprintf(file, "%016" PRIx64, record->key);
        for (int i = 0; i < OUTPUTS; i++)
            fprintf(file, " %" PRIx64, record->digests[i]);
        fprintf(file, " %s\n", record->label);
    }
    return close_file(file, draft, error) &&
           (rename(draft, path) == 0 || cannot("write", path, error));
}

void recording_free(struct recording *r)
{
    free(r->records);
    *r = (struct recording){0};
}
