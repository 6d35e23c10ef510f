// SPDX-License-Identifier: MIT
/* Memory and strings. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "buf.h"
#include "util.h"

void *must_have(void *memory)
{
	if (!memory) {
		fputs("ktrail: out of memory\n", stderr);
		exit(EXIT_FAILURE);
	}
	return memory;
}

void *xrealloc(void *old, size_t count, size_t size)
{
	return must_have(reallocarray(old, count, size));
}

void *xzalloc(size_t count, size_t size)
{
	return must_have(calloc(count ?: 1, size));
}

char *xasprintf(const char *fmt, ...)
{
	va_list args;
	char *str;
	int len;

	va_start(args, fmt);
	len = vasprintf(&str, fmt, args);
	va_end(args);
	return must_have(len < 0 ? NULL : str);
}

const char *skip_prefix(const char *str, const char *prefix)
{
	size_t len = strlen(prefix);

	return strncmp(str, prefix, len) ? NULL : str + len;
}

static void strlist_add_part(struct strlist *list, const char *str, size_t len)
{
	/* The capacity is the count, rounded up to a power of two. */
	if (!(list->count & (list->count - 1)))
		list->items = xrealloc(list->items, list->count * 2 ?: 1, sizeof(*list->items));
	list->items[list->count++] = must_have(strndup(str, len));
}

void strlist_add(struct strlist *list, const char *str)
{
	strlist_add_part(list, str, strlen(str));
}

void strlist_split(struct strlist *list, const char *str, const char *separators)
{
	for (str += strspn(str, separators); *str; str += strspn(str, separators)) {
		size_t len = strcspn(str, separators);

		strlist_add_part(list, str, len);
		str += len;
	}
}

/* Numbers in names count as numbers, so that cpu2 comes before cpu10. */
static int compare_items(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

void strlist_sort(struct strlist *list)
{
	if (list->count)
		qsort(list->items, list->count, sizeof(*list->items), compare_items);
}

bool strlist_sorted_has(const struct strlist *list, const char *str)
{
	return list->count &&
	       bsearch(&str, list->items, list->count, sizeof(*list->items), compare_items);
}

char *strlist_join(const struct strlist *list, const char *separator)
{
	struct buf buf = {};

	for (size_t i = 0; i < list->count; i++)
		buf_printf(&buf, "%s%s", i ? separator : "", list->items[i]);
	return buf_str(&buf);
}

void strlist_free(struct strlist *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct strlist){};
}
