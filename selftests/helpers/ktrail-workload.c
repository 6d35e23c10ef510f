// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: ktrail-workload KIND ROUNDS [SWITCH]
 *
 * Do a fixed amount of one kind of kernel work, and print the nanoseconds that
 * it took. SWITCH is a tracing_on file, to be on for just that time.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <net/if.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char buffer[65536];

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void syscalls(long rounds)
{
	int fd = (int)must(open("/dev/null", O_RDWR), "/dev/null");
	struct stat status;

	while (rounds--) {
		syscall(SYS_getppid);
		must(fstat(fd, &status), "fstat");
		must(write(fd, buffer, 1), "write");
	}
}

static void files(long rounds)
{
	char path[64];

	snprintf(path, sizeof(path), "/tmp/ktrail-workload.%d", getpid());
	while (rounds--) {
		int fd = (int)must(open(path, O_RDWR | O_CREAT | O_EXCL, 0600), path);

		must(write(fd, buffer, 100), "write");
		must(pread(fd, buffer, 100, 0), "pread");
		close(fd);
		unlink(path);
	}
}

/* Two context switches a round. */
static void pipes(long rounds)
{
	int there[2], back[2];
	pid_t child;

	must(pipe(there), "pipe");
	must(pipe(back), "pipe");
	child = (pid_t)must(fork(), "fork");
	if (!child)
		must(prctl(PR_SET_PDEATHSIG, SIGKILL), "prctl");
	while (rounds--) {
		if (child)
			must(write(there[1], buffer, 1), "write");
		must(read(child ? back[0] : there[0], buffer, 1), "read");
		if (!child)
			must(write(back[1], buffer, 1), "write");
	}
	if (!child)
		_exit(0);
	wait(NULL);
}

static void faults(long rounds)
{
	const size_t size = 1 << 16;

	while (rounds--) {
		char *map = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (map == MAP_FAILED)
			err(1, "mmap");
		for (size_t i = 0; i < size; i += 4096)
			buffer[0] = ((volatile char *)map)[i];
		munmap(map, size);
	}
}

/* Datagrams to itself, over loopback. */
static void packets(long rounds)
{
	struct sockaddr_in self = { .sin_family = AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int fd = (int)must(socket(AF_INET, SOCK_DGRAM, 0), "socket");
	socklen_t len = sizeof(self);
	struct ifreq loopback = { .ifr_name = "lo" };

	must(ioctl(fd, SIOCGIFFLAGS, &loopback), "lo");
	if (!(loopback.ifr_flags & IFF_UP)) {
		loopback.ifr_flags |= IFF_UP;
		must(ioctl(fd, SIOCSIFFLAGS, &loopback), "lo");
	}
	must(bind(fd, (struct sockaddr *)&self, len), "bind");
	must(getsockname(fd, (struct sockaddr *)&self, &len), "getsockname");
	while (rounds--) {
		must(sendto(fd, buffer, 64, 0, (struct sockaddr *)&self, len), "sendto");
		must(recv(fd, buffer, 64, 0), "recv");
	}
}

static void forks(long rounds)
{
	while (rounds--) {
		if (!must(fork(), "fork"))
			_exit(0);
		wait(NULL);
	}
}

static void marks(long rounds)
{
	while (rounds--)
		must(write(STDERR_FILENO, "a mark of ordinary length\n", 26), "write");
}

/* Read standard input without blocking until it has no more, and throw it away. */
static void drain(long unused)
{
	fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
	while (read(STDIN_FILENO, buffer, sizeof(buffer)) > 0)
		;
}

static const struct kind {
	const char *name;
	void (*run)(long rounds);
} kinds[] = {
	{ "syscalls", syscalls }, { "files", files },	  { "pipes", pipes },
	{ "faults", faults },	  { "packets", packets }, { "forks", forks },
	{ "marks", marks },	  { "drain", drain },	  { NULL, NULL },
};

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(int argc, char **argv)
{
	const struct kind *kind = kinds;
	int on = argc > 3 ? (int)must(open(argv[3], O_WRONLY), argv[3]) : -1;
	long long time;

	while (argc > 2 && kind->name && strcmp(kind->name, argv[1]) != 0)
		kind++;
	if (argc < 3 || !kind->name)
		errx(2, "usage: ktrail-workload KIND ROUNDS [SWITCH]");

	if (on >= 0)
		must(write(on, "1", 1), argv[3]);
	time = now();
	kind->run(strtol(argv[2], NULL, 10));
	time = now() - time;
	if (on >= 0)
		must(write(on, "0", 1), argv[3]);
	printf("%lld\n", time);
	return 0;
}
