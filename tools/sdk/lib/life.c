// SPDX-License-Identifier: MIT
/*
 * The library's start, its end, and fork().
 *
 * A forked child drops its parent's sessions, and has no thread of ours until
 * its first event: most only go on to exec, and some must stay single-threaded.
 */
#include <errno.h>
#include <signal.h>

#include "sdk.h"

pthread_mutex_t sdk_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static _Atomic bool awake;

static void before_fork(void)
{
	pthread_mutex_lock(&sdk_lock);
	sites_lock_for_fork();
}

static void in_parent(void)
{
	sites_unlock_after_fork(false);
	pthread_mutex_unlock(&sdk_lock);
}

static void in_child(void)
{
	sites_unlock_after_fork(true);
	/* A recursive mutex knows its owner by a thread id, which has changed. */
	sdk_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	client_forget();
	outputs_forget();
	sources_forget();
	slots_forget();
	atomic_store(&awake, false);
}

void sdk_wake(void)
{
	static bool prepared, waking;
	int saved = errno;

	if (atomic_load(&awake))
		return;
	pthread_mutex_lock(&sdk_lock);
	if (!prepared) {
		prepared = true;
		threads_init();
		pthread_atfork(before_fork, in_parent, in_child);
	}
	/* A source that starts meanwhile has events, which come back here. */
	if (!atomic_load(&awake) && !waking) {
		waking = true;
		output_from_environment();
		client_start();
		waking = false;
		atomic_store(&awake, true);
	}
	pthread_mutex_unlock(&sdk_lock);
	errno = saved;
}

static __attribute__((destructor(101))) void sdk_ends(void)
{
	outputs_finish();
}

int sdk_thread(pthread_t *thread, const char *name, void *(*run)(void *), void *data)
{
	sigset_t all, old;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	err = pthread_create(thread, NULL, run, data);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (!err)
		pthread_setname_np(*thread, name);
	return err;
}
