/* SPDX-License-Identifier: MIT */
#ifndef KTRAIL_UTIL_H
#define KTRAIL_UTIL_H

#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>
#include <time.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
/* For qsort(): -1, 0 or 1. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define __printf(fmt, args) __attribute__((__format__(__printf__, fmt, args)))

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL

static inline uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* These end the program when memory runs out. */
void *must_have(void *memory);
void *xrealloc(void *old, size_t count, size_t size);
void *xzalloc(size_t count, size_t size);
__printf(1, 2) char *xasprintf(const char *fmt, ...);

/* What follows @prefix in @str, or NULL if @str starts otherwise. */
const char *skip_prefix(const char *str, const char *prefix);

/* A list of strings that owns them. All zeroes is the empty list. */
struct strlist {
	char **items;
	size_t count;
};

void strlist_add(struct strlist *list, const char *str);
/* Add each non-empty part of @str that lies between @separators. */
void strlist_split(struct strlist *list, const char *str, const char *separators);
void strlist_sort(struct strlist *list);
bool strlist_sorted_has(const struct strlist *list, const char *str);
char *strlist_join(const struct strlist *list, const char *separator);
void strlist_free(struct strlist *list);

#endif /* KTRAIL_UTIL_H */
