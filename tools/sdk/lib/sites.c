// SPDX-License-Identifier: MIT
/*
 * Telling each site which sessions record it.
 *
 * A site puts itself on its module's list when it first runs, which may be in
 * a signal handler, and then looks at the sessions. A session that starts marks
 * itself, and then looks at the lists. At least one of the two sees the other.
 */
#include <string.h>

#include "sdk.h"

#define SITE_ORDER __ATOMIC_SEQ_CST

static pthread_mutex_t sites_lock = PTHREAD_MUTEX_INITIALIZER;
static struct ktrail_module *modules;
static _Atomic unsigned int started_slots;
/* Sites that are adding themselves to sessions. */
static _Atomic unsigned int enlisting;

#define for_each_site(site)                                                                        \
	for (struct ktrail_module *module = modules; module; module = module->next)                \
		for (struct ktrail_site *site = __atomic_load_n(&module->sites, SITE_ORDER); site; \
		     site = site->next)

/* Returns where they are, or 0, where the names are empty, if there is no room. */
static uint32_t store_names(struct region *region, const struct ktrail_site *site)
{
	size_t category = strnlen(site->category, MAX_NAME_SIZE - 1);
	size_t name = strnlen(site->name, MAX_NAME_SIZE - 1), size = category + name + 2;
	size_t offset = atomic_fetch_add(&region->names_used, size) + sizeof("\0");

	if (offset + size > sizeof(region->names))
		return 0;
	memcpy(region->names + offset, site->category, category);
	memcpy(region->names + offset + category + 1, site->name, name);
	return offset;
}

static void offer_site(struct ktrail_site *site, const struct ktrail_session *session)
{
	if (!categories_have(session->region, site->category))
		return;
	__atomic_store_n(&site->names[session->slot], store_names(session->region, site),
			 SITE_ORDER);
	__atomic_fetch_or(&site->sessions, 1U << session->slot, SITE_ORDER);
}

void sites_start(const struct ktrail_session *session)
{
	pthread_mutex_lock(&sites_lock);
	atomic_fetch_or(&started_slots, 1U << session->slot);
	for_each_site(site)
		offer_site(site, session);
	pthread_mutex_unlock(&sites_lock);
}

void sites_stop(const struct ktrail_session *session)
{
	pthread_mutex_lock(&sites_lock);
	atomic_fetch_and(&started_slots, ~(1U << session->slot));
	while (atomic_load(&enlisting))
		sched_yield();
	for_each_site(site) {
		__atomic_fetch_and(&site->sessions, ~(1U << session->slot), SITE_ORDER);
		__atomic_store_n(&site->names[session->slot], 0, SITE_ORDER);
	}
	pthread_mutex_unlock(&sites_lock);
}

/* Several threads may do this for one site at once. None waits for another. */
unsigned int ktrail_enlist(struct ktrail_site *site)
{
	struct ktrail_site **list = &site->module->sites;
	bool first;

	sdk_wake();
	atomic_fetch_add(&enlisting, 1);
	first = !__atomic_exchange_n(&site->listed, 1, SITE_ORDER);
	if (first) {
		site->next = __atomic_load_n(list, SITE_ORDER);
		while (!__atomic_compare_exchange_n(list, &site->next, site, false, SITE_ORDER,
						    SITE_ORDER))
			;
	}
	for (unsigned int slots = atomic_load(&started_slots); slots; slots &= slots - 1) {
		struct ktrail_session *session = session_get(__builtin_ctz(slots));

		if (session)
			offer_site(site, session);
		session_put(session);
	}
	if (first)
		__atomic_fetch_and(&site->sessions, ~KTRAIL_UNSEEN_, SITE_ORDER);
	atomic_fetch_sub(&enlisting, 1);
	return __atomic_load_n(&site->sessions, SITE_ORDER) & ~KTRAIL_UNSEEN_;
}

void ktrail_module_get(struct ktrail_module *module)
{
	pthread_mutex_lock(&sites_lock);
	if (!module->users++) {
		module->next = modules;
		modules = module;
	}
	pthread_mutex_unlock(&sites_lock);
	sdk_wake();
}

void ktrail_module_put(struct ktrail_module *module)
{
	struct ktrail_module **link = &modules;

	pthread_mutex_lock(&sites_lock);
	if (!--module->users) {
		while (*link != module)
			link = &(*link)->next;
		*link = module->next;
	}
	pthread_mutex_unlock(&sites_lock);
}

void sites_lock_for_fork(void)
{
	pthread_mutex_lock(&sites_lock);
}

/* A child's sites are unseen again, so that its first event starts the library afresh. */
void sites_unlock_after_fork(bool in_child)
{
	if (in_child) {
		for_each_site(site) {
			site->sessions = KTRAIL_UNSEEN_;
			site->listed = 0;
		}
		for (struct ktrail_module *module = modules; module; module = module->next)
			module->sites = NULL;
		atomic_store(&started_slots, 0);
		atomic_store(&enlisting, 0);
	}
	pthread_mutex_unlock(&sites_lock);
}
