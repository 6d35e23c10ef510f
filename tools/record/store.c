// SPDX-License-Identifier: GPL-2.0-only
/* A file is a head, the buffers' chunks, what the sources conclude with, and a tail. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/diag.h"
#include "lib/host.h"
#include "perfetto/message.h"
#include "store.h"

/* As in Perfetto, zstd is preferred where both are named. */
static enum pf_compression compression_of(const Pf__TraceConfig *config, int *level)
{
	const Pf__CompressionConfig *chosen = config->compression;

	*level = chosen && chosen->zstd ? chosen->zstd->level : 0;
	if (chosen && chosen->zstd)
		return PF_ZSTD;
	return (chosen && chosen->deflate) || config->compression_type ? PF_DEFLATE : PF_PLAIN;
}

static int check_memory(const Pf__TraceConfig *config)
{
	uint64_t total = 0, available = host_available_memory();

	for (size_t i = 0; i < config->n_buffers; i++)
		total += config->buffers[i]->size_kb * 1024ULL;
	if (available && total > available)
		return fail(STATUS_FAILED,
			    "the buffers would take %" PRIu64 " MB, and %" PRIu64 " are available",
			    total >> 20, available >> 20);
	return STATUS_OK;
}

int store_open(struct store *store, const Pf__TraceConfig *config, const char *path)
{
	int level, status = check_memory(config);
	enum pf_compression compression = compression_of(config, &level);

	*store = (struct store){ .config = config };
	store->file = status ? NULL : pf_file_open(path, compression, level);
	if (!store->file)
		return STATUS_FAILED;
	if (config->max_file_size_bytes)
		pf_file_limit(store->file, config->max_file_size_bytes);

	store->buffers = xzalloc(config->n_buffers, sizeof(*store->buffers));
	for (size_t i = 0; i < config->n_buffers; i++)
		buffer_init(&store->buffers[i], config->buffers[i],
			    config->write_into_file ? pf_file_sink(store->file) : NULL);
	store->writer = pf_writer_new(&store->buffers[0].sink);
	return STATUS_OK;
}

int store_close(struct store *store)
{
	pf_writer_free(store->writer);
	for (size_t i = 0; i < store->config->n_buffers; i++)
		buffer_clear(&store->buffers[i]);
	free(store->buffers);
	if (pf_file_is_at_limit(store->file))
		note("the file has reached its size limit, and ends there");
	return pf_file_close(store->file);
}

/* Without the kernel's release, a reader misreads the states of tasks. */
static void write_system_info(struct pf_writer *writer)
{
	Pf__SystemInfo info = PF__SYSTEM_INFO__INIT;
	Pf__Utsname name = PF__UTSNAME__INIT;
	struct utsname uts;

	uname(&uts);
	name.sysname = uts.sysname;
	name.version = uts.version;
	name.release = uts.release;
	name.machine = uts.machine;
	info.utsname = &name;
	info.tracing_service_version = "ktrail " KTRAIL_VERSION;
	PF_SET(&info, page_size, getpagesize());
	PF_SET(&info, num_cpus, sysconf(_SC_NPROCESSORS_CONF));
	pf_message(writer, 0, PF_PACKET_SYSTEM_INFO, &info.base);
}

static void write_head(const struct store *store, struct pf_file *file)
{
	struct pf_writer *writer = pf_writer_new(pf_file_sink(file));
	Pf__ServiceEvent event = PF__SERVICE_EVENT__INIT;

	pf_clocks(writer);
	pf_message(writer, 0, PF_PACKET_TRACE_CONFIG, &store->config->base);
	write_system_info(writer);
	PF_SET(&event, tracing_started, true);
	pf_message(writer, store->started, PF_PACKET_SERVICE_EVENT, &event.base);
	pf_writer_free(writer);
}

static void write_tail(const struct store *store, struct pf_file *file)
{
	struct pf_writer *writer = pf_writer_new(pf_file_sink(file));
	Pf__ServiceEvent event = PF__SERVICE_EVENT__INIT;
	Pf__TraceStats stats = PF__TRACE_STATS__INIT;

	for (size_t i = 0; i < store->config->n_buffers; i++)
		PF_APPEND(&stats, buffer_stats, &store->buffers[i].stats);
	pf_message(writer, 0, PF_PACKET_TRACE_STATS, &stats.base);
	free(stats.buffer_stats);
	PF_SET(&event, tracing_disabled, true);
	pf_message(writer, pf_now(), PF_PACKET_SERVICE_EVENT, &event.base);
	pf_writer_free(writer);
}

void store_start(struct store *store, uint64_t time)
{
	store->started = time;
	if (store->config->write_into_file)
		write_head(store, store->file);
}

void store_age(struct store *store, struct source **sources)
{
	for (size_t i = 0; i < store->config->n_buffers; i++) {
		if (!buffer_has_aged(&store->buffers[i]))
			continue;
		if (!i)
			pf_writer_flush(store->writer);
		for (struct source **source = sources; *source; source++) {
			if ((*source)->config->target_buffer != i)
				continue;
			pf_writer_flush((*source)->writer);
			if ((*source)->type->forget)
				(*source)->type->forget(*source);
		}
	}
}

static void flush_writers(const struct store *store, struct source **sources)
{
	for (; *sources; sources++)
		pf_writer_flush((*sources)->writer);
	pf_writer_flush(store->writer);
}

void store_stream(struct store *store, struct source **sources)
{
	flush_writers(store, sources);
	for (size_t i = 0; i < store->config->n_buffers; i++) {
		buffer_copy(&store->buffers[i], pf_file_sink(store->file));
		buffer_clear(&store->buffers[i]);
	}
}

static int save(struct store *store, struct source **sources, struct pf_file *file)
{
	bool last = file == store->file;
	int status = STATUS_OK;

	if (store->config->write_into_file) {
		store_stream(store, sources);
		status = last ? STATUS_OK : pf_file_copy(file, store->file);
		if (status)
			return status;
	} else {
		flush_writers(store, sources);
		write_head(store, file);
		for (size_t i = 0; i < store->config->n_buffers; i++)
			buffer_copy(&store->buffers[i], pf_file_sink(file));
	}
	for (; *sources; sources++) {
		if ((*sources)->type->conclude)
			status = (*sources)->type->conclude(*sources, pf_file_sink(file), last) ?:
					 status;
	}
	write_tail(store, file);
	return status;
}

int store_clone(struct store *store, struct source **sources, int fd, const char *name)
{
	int level, status;
	enum pf_compression compression = compression_of(store->config, &level);
	struct pf_file *file = pf_file_adopt(fd, name, compression, level);

	if (pf_file_is(file, store->file))
		status = fail(STATUS_FAILED, "%s is the recording's own file", name);
	else
		status = save(store, sources, file);
	return pf_file_close(file) ?: status;
}

int store_finish(struct store *store, struct source **sources)
{
	int status = save(store, sources, store->file);

	for (size_t i = 0; i < store->config->n_buffers; i++) {
		const Pf__BufferStats *stats = &store->buffers[i].stats;
		uint64_t kept = store->buffers[i].used;

		if (stats->chunks_discarded || stats->chunks_overwritten)
			note("buffer %zu was full: it kept the %s %" PRIu64 " KB of %" PRIu64, i,
			     store->buffers[i].discards ? "first" : "last", kept >> 10,
			     stats->bytes_written >> 10);
	}
	return status;
}
