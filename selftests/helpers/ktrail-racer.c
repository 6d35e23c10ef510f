// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: ktrail-racer INSTANCE COUNT JOB...
 *
 * Make and remove the instance COUNT times, while other threads do jobs picked
 * at random. A job is FILE, to read it, or FILE=TEXT, to write it, relative to
 * the instance. It prints how often each job worked.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define THREADS 3
#define MAX_JOBS 64
/* The instance stays until this many jobs have worked. */
#define JOBS_EACH_LIFE 12

static struct job {
	char *path;
	const char *text;
	atomic_int done;
} jobs[MAX_JOBS];

static int nr_jobs;
static atomic_int all_done;
static atomic_bool removing, over;

static bool do_job(const struct job *job)
{
	int fd = open(job->path, job->text ? O_WRONLY | O_TRUNC : O_RDONLY | O_NONBLOCK);
	char buffer[8192];
	ssize_t len;

	if (fd < 0)
		return false;
	len = job->text ? write(fd, job->text, strlen(job->text)) :
			  read(fd, buffer, sizeof(buffer));
	return !close(fd) && len >= 0;
}

static void *work(void *number)
{
	unsigned int seed = (size_t)number;

	while (!over) {
		struct job *job = &jobs[rand_r(&seed) % nr_jobs];
		bool done = do_job(job);

		job->done += done;
		all_done += done;
		/* An open file keeps the instance, so leave gaps for its removal to race with. */
		if (removing || !done)
			usleep(rand_r(&seed) % 20000);
	}
	return NULL;
}

static void live_once(const char *instance)
{
	int enough = all_done + JOBS_EACH_LIFE;

	if (mkdir(instance, 0700))
		err(1, "mkdir %s", instance);
	while (all_done < enough)
		usleep(10000);
	removing = true;
	while (rmdir(instance)) {
		if (errno != EBUSY)
			err(1, "rmdir %s", instance);
		usleep(1000);
	}
	removing = false;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];

	nr_jobs = argc - 3;
	if (nr_jobs < 1 || nr_jobs > MAX_JOBS)
		errx(2, "usage: ktrail-racer INSTANCE COUNT JOB...");
	for (int i = 0; i < nr_jobs; i++) {
		char *text = argv[3 + i];

		if (asprintf(&jobs[i].path, "%s/%s", argv[1], strsep(&text, "=")) < 0)
			err(1, "asprintf");
		jobs[i].text = text;
	}

	for (size_t i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work, (void *)i);
	for (long lives = strtol(argv[2], NULL, 10); lives > 0; lives--)
		live_once(argv[1]);
	over = true;
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);

	for (int i = 0; i < nr_jobs; i++)
		printf("%d %s\n", jobs[i].done, argv[3 + i]);
	return 0;
}
