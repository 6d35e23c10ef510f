// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: ktrail-frames SCENE [ARGUMENT...]
 *
 * Known stacks for ktrail-unwinder, built without frame pointers. It calls
 * mark() wherever it wants a sample.
 */
#include <alloca.h>
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((__noinline__, __used__)) static
/* Keep @memory, and the frame that it is in. */
#define USE(memory) __asm__ volatile("" : : "r"(memory) : "memory")

typedef void caller_fn(void (*callee)(void));

FRAME void mark(void)
{
	raise(SIGUSR2);
}

FRAME int compare(const void *a, const void *b)
{
	mark();
	return 0;
}

FRAME void through_libc(char **args)
{
	int pair[2] = {};

	qsort(pair, 2, sizeof(*pair), compare);
}

FRAME void recurse(long depth)
{
	char room[256];

	USE(room);
	if (depth > 1)
		recurse(depth - 1);
	else
		mark();
}

FRAME void deep(char **args)
{
	recurse(atol(args[0]));
}

FRAME __attribute__((__noreturn__)) void leave(void)
{
	mark();
	exit(0);
}

/* The return address is beyond the end of this function. */
FRAME void no_return(char **args)
{
	leave();
}

FRAME void handler(int sig)
{
	USE(getppid());
}

FRAME void realigned(size_t size)
{
	char aligned[64] __attribute__((__aligned__(256)));
	struct timespec resolution;

	USE(alloca(size));
	USE(aligned);
	clock_getres(CLOCK_MONOTONIC, &resolution);
}

/* Between the marks: prologues, epilogues, stubs, the dynamic linker, the vdso and a signal. */
FRAME void obstacles(char **args)
{
	signal(SIGUSR1, handler);
	/* Stepping through the dynamic linker once is enough. */
	raise(SIGUSR1);
	mark();
	realigned(*args[-1]);
	raise(SIGUSR1);
	mark();
}

FRAME void *in_thread(void *unused)
{
	pthread_setname_np(pthread_self(), "renamed");
	mark();
	return NULL;
}

FRAME void threaded(char **args)
{
	pthread_t thread;

	pthread_create(&thread, NULL, in_thread, NULL);
	pthread_join(thread, NULL);
}

/* A child that maps nothing of its own, and then the parent as another program. */
FRAME void fork_and_exec(char **args)
{
	if (!fork())
		leave();
	wait(NULL);
	mark();
	execvp(args[0], args);
	err(1, "%s", args[0]);
}

/* Each library in turn, which the dynamic linker puts at the same address. */
FRAME void libraries(char **args)
{
	for (; *args; args++) {
		void *library = dlopen(*args, RTLD_NOW);

		if (!library)
			errx(1, "%s", dlerror());
		((caller_fn *)dlsym(library, "enter"))(mark);
		dlclose(library);
	}
}

static void *map_code(void)
{
	/* NOLINTNEXTLINE: this is what a JIT compiler does */
	void *code = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (code == MAP_FAILED)
		err(1, "mmap");
	return code;
}

/* Call mark() through generated code that has a frame pointer. Each argument names it anew. */
FRAME void generated(char **args)
{
#ifdef __x86_64__
	/* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
	static const unsigned char text[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
#else
	/* stp x29, x30, [sp, #-32]!; mov x29, sp; blr x0; ldp x29, x30, [sp], #32; ret */
	static const unsigned int text[] = { 0xa9be7bfd, 0x910003fd, 0xd63f0000, 0xa8c27bfd,
					     0xd65f03c0 };
#endif
	char *code = memcpy(map_code(), text, sizeof(text)), path[32];
	FILE *map;

	__builtin___clear_cache(code, code + sizeof(text));
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = *args ? fopen(path, "w") : NULL;
	for (; map && *args; args++)
		fprintf(map, "%lx %zx %s\n", (unsigned long)code, sizeof(text), *args);
	if (map)
		fclose(map);
	/* Code that calls a JIT's has a frame pointer too, which this forces. */
	USE(__builtin_frame_address(0));
	((caller_fn *)code)(mark);
}

/* More mappings than the kernel's buffer has room to report. */
FRAME void flood(char **args)
{
	for (int i = 0; i < 4500; i++)
		map_code();
	mark();
}

FRAME void idle(char **args)
{
	if (write(STDOUT_FILENO, "ready\n", strlen("ready\n")) > 0)
		pause();
}

int main(int argc, char **argv)
{
#define SCENE(name)         \
	{                   \
#name, name \
	}
	static const struct {
		const char *name;
		void (*play)(char **args);
	} scenes[] = {
		SCENE(through_libc), SCENE(deep),	   SCENE(no_return), SCENE(obstacles),
		SCENE(threaded),     SCENE(fork_and_exec), SCENE(libraries), SCENE(generated),
		SCENE(flood),	     SCENE(idle),
	};

	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play(argv + 2);
			return 0;
		}
	}
	errx(2, "no such scene");
}
