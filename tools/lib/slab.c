// SPDX-License-Identifier: GPL-2.0-only
/* Setting up the slab tracers, and reading their reports. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

#include "control.h"
#include "diag.h"
#include "file.h"
#include "parse.h"
#include "slab.h"

static struct strlist caches, callers;
static const char *address;
static uint64_t min_size, max_size, sample_bytes, max_objects, max_sites;

const char *opt_amount(const char *arg, void *dest)
{
	return arg[strspn(arg, "0123456789")] ? parse_size(arg, dest) :
						parse_number(arg, UINT64_MAX, dest);
}

static const char *opt_module(const char *arg, void *dest)
{
	struct strlist modules = {};
	const char *problem = opt_list(arg, &modules);

	for (size_t i = 0; i < modules.count; i++) {
		char *pattern = xasprintf(":mod:%s", modules.items[i]);

		strlist_add(dest, pattern);
		free(pattern);
	}
	strlist_free(&modules);
	return problem;
}

const struct opt slab_options[] = {
	{ 'c', "cache", "CACHE", opt_list, &caches, "only these caches; takes globs" },
	{ 'l', "caller", "GLOB", opt_list, &callers, "only what these functions allocate" },
	{ 'm', "module", "MODULE", opt_module, &callers, "only what these modules allocate" },
	{ 0, "min-size", "SIZE", opt_amount, &min_size, "only requests for at least SIZE" },
	{ 0, "max-size", "SIZE", opt_amount, &max_size, "only requests for at most SIZE" },
	{ 0, "address", "ADDRESS", opt_string, &address, "only the object at ADDRESS" },
	{ 0, "sample", "SIZE", opt_amount, &sample_bytes, "take one object in about SIZE bytes" },
	{ 0, "max-objects", "N", opt_amount, &max_objects, "make room for N objects (1M)" },
	{ 0, "max-sites", "N", opt_amount, &max_sites, "make room for N stacks (32K)" },
	{},
};

static int set_number(int dir, const char *file, uint64_t value)
{
	return value ? control_set(dir, file, "%llu", (unsigned long long)value) : STATUS_OK;
}

static int set_caches(int dir)
{
	struct strlist lines = {};
	int status = control_set_list(dir, "slab/caches", &caches);

	status = status ?: control_get_list(dir, "slab/caches", "\n", &lines);
	for (size_t i = 0; i < lines.count; i++) {
		const char *remark = skip_prefix(lines.items[i], "# ");

		if (remark)
			note("%s", remark);
	}
	strlist_free(&lines);
	return status;
}

int slab_start(int dir, const char *tracer)
{
	int status;

	if (max_size && min_size > max_size)
		return fail(STATUS_USAGE, "--min-size is above --max-size");
	status = set_caches(dir);
	status = status ?: control_set_list(dir, "slab/callers", &callers);
	if (!status && address)
		status = control_set(dir, "slab/address", "%s", address);
	status = status ?: set_number(dir, "slab/min_size", min_size);
	status = status ?: set_number(dir, "slab/max_size", max_size);
	status = status ?: set_number(dir, "slab/sample_bytes", sample_bytes);
	status = status ?: set_number(dir, "slab/max_objects", max_objects);
	status = status ?: set_number(dir, "slab/max_sites", max_sites);
	return status ?: control_set(dir, "current_tracer", "%s", tracer);
}

int slab_setup_live(int dir, const struct args *args)
{
	return slab_start(dir, "slab_live");
}

int slab_read(int dir, enum slab_file file, struct slab_report *report)
{
	static const char *const paths[] = {
		[SLAB_LIVE] = "slab/live",
		[SLAB_USAGE] = "slab/usage",
		[SLAB_LIFETIMES] = "slab/lifetimes",
	};
	char *text = file_read(dir, paths[file]);

	*report = (struct slab_report){};
	if (!text)
		return fail_errno(errno, "cannot read %s", paths[file]);
	if (!slab_report_parse(report, file, text))
		return fail(STATUS_FAILED, "%s is malformed: is the module of this version?",
			    paths[file]);
	return STATUS_OK;
}

void slab_await_hashing(void)
{
	char byte;

	if (getrandom(&byte, sizeof(byte), 0) < 0)
		note("addresses may show as (____ptrval____): %s", strerror(errno));
}

uint64_t slab_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}
