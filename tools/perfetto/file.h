/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_PERFETTO_FILE_H
#define KTRAIL_PERFETTO_FILE_H

#include "writer.h"

/* A trace file that holds only whole packets, whenever and however its writing ends. */
struct pf_file;

enum pf_compression {
	PF_PLAIN,
	PF_DEFLATE,
	PF_ZSTD,
};

/*
 * Returns NULL after saying why. "-" is standard output. A file that exists is
 * left as it is until the first chunk. A @level of 0 is a quick one.
 */
struct pf_file *pf_file_open(const char *path, enum pf_compression compression, int level);
/* Its two halves. The first returns -1 after saying why, and the second takes @fd over. */
int pf_file_descriptor(const char *path, bool *created);
struct pf_file *pf_file_adopt(int fd, const char *name, enum pf_compression compression, int level);
/* Fails, and says why, if any write did. A new file that got nothing is removed. */
int pf_file_close(struct pf_file *file);

struct pf_sink *pf_file_sink(struct pf_file *file);

/* Write nothing from the first packet that would take the file past @bytes. */
void pf_file_limit(struct pf_file *file, uint64_t bytes);
/* Whether it still takes chunks: no write has failed, and the limit is not reached. */
bool pf_file_is_open(const struct pf_file *file);
bool pf_file_is_at_limit(const struct pf_file *file);
uint64_t pf_file_size(const struct pf_file *file);
/* Whether writing to one would spoil the other. */
bool pf_file_is(const struct pf_file *file, const struct pf_file *other);
/* Start @to with all that has been written to @from, which must be a regular file. */
int pf_file_copy(struct pf_file *to, const struct pf_file *from);

#endif /* KTRAIL_PERFETTO_FILE_H */
