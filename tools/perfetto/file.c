// SPDX-License-Identifier: GPL-2.0-only
/* Writing chunks to a file, compressed or not. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "file.h"
#include "lib/diag.h"
#include "lib/signals.h"
#include "wire.h"

#define CHUNK_SIZE (1 << 20)
/* Perfetto wants a compressed packet to stay under 512 KB. */
#define MAX_BATCH (448 << 10)
#define QUICK_LEVEL 1

struct pf_file {
	struct pf_sink sink;
	char *name;
	int fd;
	bool created; /* by us, under @name */
	bool regular; /* and it is ours from its first byte */
	bool full;
	int error;
	uint64_t size;
	uint64_t limit;
	enum pf_compression compression;
	int level;
	ZSTD_CCtx *zstd;
	struct buf packed;
};

/* The size of our own packet at @data, with its tag and length. */
static size_t packet_size(const uint8_t *data)
{
	size_t len = 0, at = 1;

	do {
		len |= (size_t)(data[at] & 0x7f) << 7 * (at - 1);
	} while (data[at++] & 0x80);
	return at + len;
}

/* How many of @len bytes are whole packets within the first @room. */
static size_t whole_packets(const uint8_t *data, size_t len, uint64_t room)
{
	size_t done = 0;

	if (len <= room)
		return len;
	while (done + packet_size(data + done) <= room)
		done += packet_size(data + done);
	return done;
}

/* What was there goes only now. A trace tells what other users do, so nobody else may read it. */
static void claim(struct pf_file *file)
{
	if (file->size || !file->regular)
		return;
	if (ftruncate(file->fd, 0))
		file->error = errno;
	/* Some filesystems have no modes. */
	fchmod(file->fd, 0600);
}

static void write_packets(struct pf_file *file, const uint8_t *data, size_t len)
{
	size_t done = 0, allowed = whole_packets(data, len, file->limit - file->size);

	file->full = allowed < len;
	claim(file);
	while (done < allowed && !file->error) {
		ssize_t written = write(file->fd, data + done, allowed - done);

		if (written >= 0)
			done += written;
		else if (errno != EINTR)
			file->error = errno;
		if (done < allowed && signals_insistent())
			file->error = EINTR;
	}
	file->size += whole_packets(data, allowed, done);
	if (file->error && file->regular && ftruncate(file->fd, file->size))
		note("%s ends with part of a packet", file->name);
}

/* Returns false if the library fails, as only for want of memory it can. */
static bool compress_batch(struct pf_file *file, struct buf *out, const uint8_t *data, size_t len)
{
	bool zstd = file->compression == PF_ZSTD;
	size_t start = wire_begin(out, zstd ? PF_PACKET_ZSTD : PF_PACKET_DEFLATED);
	unsigned long size = zstd ? ZSTD_compressBound(len) : compressBound(len);
	void *to = buf_reserve(out, size);

	if (zstd)
		size = ZSTD_compressCCtx(file->zstd, to, size, data, len, file->level);
	if (zstd ? ZSTD_isError(size) : compress2(to, &size, data, len, file->level) != Z_OK)
		return false;
	out->len += size;
	wire_end(out, start);
	return true;
}

static void write_compressed(struct pf_file *file, const uint8_t *data, size_t len)
{
	struct buf *out = &file->packed;
	size_t start;

	out->len = 0;
	start = wire_begin(out, PF_TRACE_PACKET);
	if (!compress_batch(file, out, data, len)) {
		write_packets(file, data, len);
		return;
	}
	wire_end(out, start);
	write_packets(file, (uint8_t *)out->data, out->len);
}

static void take_chunk(struct pf_sink *sink, const void *chunk, size_t len)
{
	struct pf_file *file = (struct pf_file *)sink;

	for (size_t batch; len && pf_file_is_open(file); chunk += batch, len -= batch) {
		if (file->compression == PF_PLAIN) {
			batch = len;
			write_packets(file, chunk, batch);
		} else {
			batch = whole_packets(chunk, len, MAX_BATCH) ?: packet_size(chunk);
			write_compressed(file, chunk, batch);
		}
	}
}

struct pf_file *pf_file_adopt(int fd, const char *name, enum pf_compression compression, int level)
{
	struct pf_file *file = xzalloc(1, sizeof(*file));
	struct stat st;

	*file = (struct pf_file){
		.sink = { take_chunk, CHUNK_SIZE },
		.name = xasprintf("%s", name),
		.fd = fd,
		.regular = !fstat(fd, &st) && S_ISREG(st.st_mode) && !lseek(fd, 0, SEEK_CUR) &&
			   !(fcntl(fd, F_GETFL) & O_APPEND),
		.limit = UINT64_MAX,
		.compression = compression,
		.level = level ?: QUICK_LEVEL,
	};
	if (compression == PF_ZSTD)
		file->zstd = must_have(ZSTD_createCCtx());
	return file;
}

int pf_file_descriptor(const char *path, bool *created)
{
	int fd;

	*created = false;
	if (strcmp(path, "-") == 0) {
		fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	} else {
		fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		*created = fd >= 0;
		/* O_CREAT has the kernel refuse what another user has planted in /tmp. */
		if (fd < 0 && errno == EEXIST)
			fd = open(path, O_WRONLY | O_CREAT | O_NOCTTY | O_CLOEXEC, 0600);
	}
	if (fd < 0) {
		fail_errno(errno, "cannot create %s", path);
	} else if (isatty(fd)) {
		note("a trace is not text: give -o a file or a pipe, not a terminal");
		close(fd);
		fd = -1;
	}
	return fd;
}

struct pf_file *pf_file_open(const char *path, enum pf_compression compression, int level)
{
	struct pf_file *file;
	bool created;
	int fd = pf_file_descriptor(path, &created);

	if (fd < 0)
		return NULL;
	file = pf_file_adopt(fd, strcmp(path, "-") ? path : "standard output", compression, level);
	file->created = created;
	return file;
}

int pf_file_close(struct pf_file *file)
{
	int status = STATUS_OK;

	if (close(file->fd) && !file->error)
		file->error = errno;
	if (file->created && !file->size)
		unlink(file->name);
	if (file->error)
		status = fail_errno(file->error, "cannot write to %s", file->name);
	if (file->error && file->size && file->regular)
		note("the %llu bytes before that can be read", (unsigned long long)file->size);

	ZSTD_freeCCtx(file->zstd);
	buf_free(&file->packed);
	free(file->name);
	free(file);
	return status;
}

struct pf_sink *pf_file_sink(struct pf_file *file)
{
	return &file->sink;
}

void pf_file_limit(struct pf_file *file, uint64_t bytes)
{
	file->limit = bytes;
}

bool pf_file_is_open(const struct pf_file *file)
{
	return !file->error && !file->full;
}

bool pf_file_is_at_limit(const struct pf_file *file)
{
	return file->full;
}

uint64_t pf_file_size(const struct pf_file *file)
{
	return file->size;
}

static bool same_file(int a, int b)
{
	struct stat st[2];

	return !fstat(a, &st[0]) && !fstat(b, &st[1]) && st[0].st_dev == st[1].st_dev &&
	       st[0].st_ino == st[1].st_ino;
}

bool pf_file_is(const struct pf_file *file, const struct pf_file *other)
{
	return file->regular && same_file(file->fd, other->fd);
}

int pf_file_copy(struct pf_file *to, const struct pf_file *from)
{
	char *path = xasprintf("/proc/self/fd/%d", from->fd);
	int fd = from->regular ? open(path, O_RDONLY | O_CLOEXEC) : -1;

	free(path);
	if (fd < 0)
		return fail(STATUS_FAILED, "what has gone to %s cannot be read back", from->name);
	claim(to);
	for (off_t done = 0; (uint64_t)done < from->size && !to->error;) {
		ssize_t len = sendfile(to->fd, fd, &done, from->size - done);

		if (len > 0)
			to->size += len;
		else if (!len || errno != EINTR)
			to->error = len ? errno : ENODATA;
	}
	close(fd);
	return STATUS_OK;
}
