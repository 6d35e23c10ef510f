// SPDX-License-Identifier: MIT
/* The program's own data sources. Every function here has, or takes, sdk_lock. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "programs/protocol.h"
#include "sdk.h"

#define MAX_SOURCES 64

/* A callback may add or remove a source, so they stay where they are. */
static struct added_source {
	struct ktrail_source *source;
	unsigned int set_up; /* a bit for each session */
	unsigned int started;
} added_sources[MAX_SOURCES];

#define for_each_added(entry)                                                                 \
	for (struct added_source *entry = added_sources; entry < added_sources + MAX_SOURCES; \
	     entry++)

static struct added_source *entry_of(const struct ktrail_source *source)
{
	for_each_added(entry) {
		if (entry->source == source)
			return entry;
	}
	return NULL;
}

struct ktrail_source *source_find(const char *name)
{
	for_each_added(entry) {
		if (entry->source && !strcmp(entry->source->name, name))
			return entry->source;
	}
	return NULL;
}

void source_setup(struct ktrail_source *source, const struct ktrail_session *session,
		  const char *config)
{
	entry_of(source)->set_up |= 1U << session->slot;
	if (source->setup)
		source->setup(source, config);
}

void sources_setup_wanted(const struct ktrail_session *session)
{
	for_each_added(entry) {
		if (entry->source && !(entry->set_up >> session->slot & 1) &&
		    categories_have(session->region, entry->source->name))
			source_setup(entry->source, session, "");
	}
}

void sources_start_all(const struct ktrail_session *session)
{
	unsigned int bit = 1U << session->slot;

	for_each_added(entry) {
		if (!(entry->set_up & ~entry->started & bit))
			continue;
		entry->started |= bit;
		if (entry->source->start)
			entry->source->start(entry->source);
	}
}

static void stop_source(struct added_source *entry, int slot)
{
	bool was_started = entry->started >> slot & 1;

	entry->set_up &= ~(1U << slot);
	entry->started &= ~(1U << slot);
	if (was_started && entry->source->stop)
		entry->source->stop(entry->source);
}

void sources_stop_all(const struct ktrail_session *session)
{
	for_each_added(entry)
		stop_source(entry, session->slot);
}

/* In a forked child, they run for none of the parent's sessions. */
void sources_forget(void)
{
	for_each_added(entry)
		*entry = (struct added_source){ .source = entry->source };
}

void ktrail_source_remove(struct ktrail_source *source)
{
	struct added_source *entry;

	pthread_mutex_lock(&sdk_lock);
	entry = source ? entry_of(source) : NULL;
	for (int slot = 0; entry && slot < KTRAIL_MAX_SESSIONS; slot++)
		stop_source(entry, slot);
	if (entry)
		entry->source = NULL;
	pthread_mutex_unlock(&sdk_lock);
}

/* It runs before the destructors of whatever was made before the first source was added. */
static void remove_sources(void)
{
	pthread_mutex_lock(&sdk_lock);
	for_each_added(entry)
		ktrail_source_remove(entry->source);
	pthread_mutex_unlock(&sdk_lock);
}

static int add_source(struct ktrail_source *source)
{
	static bool removed_at_exit;
	struct added_source *entry = entry_of(NULL);

	if (!source->name || !is_source_name(source->name))
		return EINVAL;
	if (source_find(source->name) || !strcmp(source->name, TRACK_EVENT_SOURCE))
		return EEXIST;
	if (!entry)
		return ENOSPC;
	removed_at_exit = removed_at_exit || !atexit(remove_sources);
	entry->source = source;
	outputs_start_sources();
	client_look_around();
	return 0;
}

int ktrail_source_add(struct ktrail_source *source)
{
	int err;

	sdk_wake();
	pthread_mutex_lock(&sdk_lock);
	err = add_source(source);
	pthread_mutex_unlock(&sdk_lock);
	errno = err ?: errno;
	return err ? -1 : 0;
}
