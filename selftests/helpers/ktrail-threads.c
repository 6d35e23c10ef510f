// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: ktrail-threads FILE TEXT
 *
 * Run four threads and print "ready". On SIGUSR1, start a fifth thread and a
 * child process. All six then write TEXT to FILE once, and print "thread TID"
 * or "child PID".
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define NR_THREADS 5

static const char *file, *text;
static pthread_barrier_t all_started;

static void act(const char *role)
{
	int fd = open(file, O_WRONLY);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		err(1, "%s", file);
	close(fd);
	dprintf(STDOUT_FILENO, "%s %d\n", role, gettid());
}

static void *thread_main(void *unused)
{
	pthread_barrier_wait(&all_started);
	act("thread");
	return NULL;
}

static void start(pthread_t *thread)
{
	if (pthread_create(thread, NULL, thread_main, NULL))
		errx(1, "cannot create a thread");
}

int main(int argc, char **argv)
{
	pthread_t threads[NR_THREADS];
	sigset_t go;
	int sig;

	if (argc != 3)
		errx(2, "usage: ktrail-threads FILE TEXT");
	file = argv[1];
	text = argv[2];

	sigemptyset(&go);
	sigaddset(&go, SIGUSR1);
	sigprocmask(SIG_BLOCK, &go, NULL);
	pthread_barrier_init(&all_started, NULL, NR_THREADS);
	for (int i = 1; i < NR_THREADS - 1; i++)
		start(&threads[i]);
	dprintf(STDOUT_FILENO, "ready\n");

	sigwait(&go, &sig);
	start(&threads[NR_THREADS - 1]);
	thread_main(NULL);
	for (int i = 1; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);

	if (!fork()) {
		act("child");
		_exit(0);
	}
	return wait(NULL) < 0;
}
