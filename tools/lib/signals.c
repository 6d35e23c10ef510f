// SPDX-License-Identifier: GPL-2.0-only
/* Ending a run on a signal or a deadline, even while its output is blocked. */
#include <errno.h>
#include <signal.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "signals.h"

/* timeout(1) and others send one request twice: to the process, and to its group. */
#define ECHO_NS (500 * NSEC_PER_MSEC)

static const int handled[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, SIGPIPE, SIGXFSZ };
static struct sigaction inherited[ARRAY_SIZE(handled)];

static sig_atomic_t switch_fd, caught, from_terminal, insistent;

static void on_signal(int sig, siginfo_t *info, void *context)
{
	static uint64_t asked_ns;
	int saved_errno = errno;
	struct timespec now;
	uint64_t now_ns;

	if (!caught) {
		__atomic_store_n(&from_terminal, info->si_code == SI_KERNEL, __ATOMIC_RELAXED);
		__atomic_store_n(&caught, sig, __ATOMIC_RELAXED);
		/* The main loop writes this again, and reports a failure. */
		if (write(switch_fd, "0", 1) < 0)
			errno = saved_errno;
	}
	if (sig == SIGALRM)
		return;

	clock_gettime(CLOCK_MONOTONIC, &now);
	now_ns = now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
	if (!asked_ns)
		asked_ns = now_ns;
	else if (now_ns - asked_ns > ECHO_NS)
		__atomic_store_n(&insistent, true, __ATOMIC_RELAXED);
}

void signals_catch(int tracing_on)
{
	/* No SA_RESTART: a write to a stalled reader has to return. */
	struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO };
	const struct sigaction ignore = { .sa_handler = SIG_IGN };

	switch_fd = tracing_on;
	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++) {
		int sig = handled[i];

		sigaction(sig, NULL, &inherited[i]);
		if (sig == SIGPIPE || sig == SIGXFSZ) /* write() reports these */
			sigaction(sig, &ignore, NULL);
		else if (sig != SIGHUP || inherited[i].sa_handler != SIG_IGN) /* nohup(1) */
			sigaction(sig, &action, NULL);
	}
}

void signals_set_deadline(uint64_t ns)
{
	uint64_t us = (ns + NSEC_PER_USEC - 1) / NSEC_PER_USEC;
	struct itimerval timer = { .it_value = { us / 1000000, us % 1000000 } };

	setitimer(ITIMER_REAL, &timer, NULL);
}

void signals_detach(void)
{
	__atomic_store_n(&switch_fd, -1, __ATOMIC_RELAXED);
}

void signals_restore(void)
{
	signals_set_deadline(0);
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++)
		sigaction(handled[i], &inherited[i], NULL);
}

int signals_caught(void)
{
	return __atomic_load_n(&caught, __ATOMIC_RELAXED);
}

bool signals_from_terminal(void)
{
	return __atomic_load_n(&from_terminal, __ATOMIC_RELAXED);
}

bool signals_insistent(void)
{
	return __atomic_load_n(&insistent, __ATOMIC_RELAXED);
}
