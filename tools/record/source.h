/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RECORD_SOURCE_H
#define KTRAIL_RECORD_SOURCE_H

#include <poll.h>

#include "config.h"
#include "lib/instance.h"
#include "lib/tasks.h"
#include "perfetto/writer.h"

#define MAX_SOURCE_INSTANCES 8

/* Something that a source does regularly, the first time as recording begins. */
struct period {
	uint32_t ms; /* 0 for never */
	uint64_t due;
	struct period *next;
};

/* One of a config's data_sources, at work. It is the first member of its type's own state. */
struct source {
	const struct source_type *type;
	const Pf__DataSourceConfig *config;
	struct session *session;
	struct pf_writer *writer; /* into its target_buffer */

	/* For open() to set. */
	unsigned int linger_ms; /* how late it can learn of what happens before the end */
	bool before_start; /* it is read while the session waits for its trigger, too */

	/* For the functions below. read() is called when a period is due or a descriptor ready. */
	struct period *periods;
	struct pollfd *fds;
	size_t nr_fds;
	bool polled; /* in the last sleep */
	struct instance instances[MAX_SOURCE_INSTANCES];
	size_t nr_instances;
	struct pf_track losses;
};

/* Each function that returns a status has said why it failed. Only open(), read() and close() are needed. */
struct source_type {
	const char *name;
	size_t size; /* of its state, which starts as zeroes */
	/* Set the environment of the command, which is about to be forked. */
	int (*before_command)(const Pf__DataSourceConfig *config);
	/* Get ready, but record nothing yet. close() follows even a failure. */
	int (*open)(struct source *source);
	/*
	 * Write what there is, in a bounded time, and ask period_is_due() of each
	 * period. With @last, its instances are off for good.
	 */
	int (*read)(struct source *source, bool last);
	/* What it has written once, and others rely on, will soon be overwritten. */
	void (*forget)(struct source *source);
	/* Add what must not be lost to the end of a file: a clone, or with @last the output. */
	int (*conclude)(struct source *source, struct pf_sink *file, bool last);
	/* Close every file of its instances, and free what it has allocated. */
	void (*close)(struct source *source);
};

/* Each is in the file of its name. Sources are read in this order. */
/* clang-format off */
#define SOURCE_TYPES(row)		\
	row(ftrace_source),		\
	row(perf_source),		\
	row(slab_source),		\
	row(latency_source),		\
	row(slow_calls_source),		\
	row(track_event_source),	\
	row(heapprofd_source),		\
	row(sys_stats_source),		\
	row(process_stats_source)
/* clang-format on */

#define SOURCE_TYPE_NAME(name) name
extern const struct source_type SOURCE_TYPES(SOURCE_TYPE_NAME);

int sources_before_command(const Pf__TraceConfig *config);
/* Open the sources that @config names, into a list that ends with NULL. Always free it. */
int sources_open(struct source ***sources, struct session *session, const Pf__TraceConfig *config);
/* Switch their instances on, or off. */
int sources_start(struct source **sources);
int sources_stop(struct source **sources);
/* Say how many events the kernel's buffers have lost, if any. */
void sources_note_losses(struct source **sources);
int sources_close(struct source **sources);

/*
 * Make an instance, which is switched on and off with the source and goes with
 * it. @plugin may be NULL. @ring is the bytes for each CPU. *@dir is its folder.
 */
int source_instance(struct source *source, const char *plugin, uint64_t ring, int *dir);
/* Limit an instance to the command or the processes that the user named, if any. */
int source_choose_tasks(const struct source *source, int dir, const struct pid_filter *filter);
/* Write a repeated string of the config to a control file, unless it is empty. */
int source_set_list(int dir, const char *file, char **items, size_t count);
void source_poll(struct source *source, int fd);
void source_add_period(struct source *source, struct period *period, uint32_t ms);
/* When the first of its periods is due; UINT64_MAX if it has none. */
uint64_t source_due(const struct source *source);
/* Whether it is time, or with @anyway whether it ever is. If so, the next period begins. */
bool period_is_due(struct period *period, bool anyway);
/* Show on the timeline that @count events were lost just before @time. */
void source_mark_loss(struct source *source, uint64_t time, int cpu, uint64_t count);

#endif /* KTRAIL_RECORD_SOURCE_H */
