/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_CHECKS_H
#define KTRAIL_CHECKS_H

#include "buf.h"
#include "fs.h"

/*
 * Why ktrail does or does not work here. "ktrail doctor" prints every finding;
 * another subcommand that cannot start prints the first that failed.
 */

enum verdict {
	VERDICT_OK,
	VERDICT_WARN,
	VERDICT_FAIL,
};

struct finding {
	const char *name;
	enum verdict verdict;
	struct buf detail;
	struct buf advice; /* what to do about it; may be empty */
};

typedef void finding_fn(struct finding *finding, void *data);

/* Call @fn for each check of the machine, causes before their effects. */
void checks_of_host(const struct fs_attempt *attempt, finding_fn *fn, void *data);
/* Call @fn for each line of the kernel's "features" file. */
void checks_of_features(int root, finding_fn *fn, void *data);

/* Say why @attempt failed. Returns STATUS_UNAVAILABLE. */
int checks_explain(const struct fs_attempt *attempt);
/* Fail with the reason if the check or the feature called @name does. */
int checks_require(int root, const char *name);

#endif /* KTRAIL_CHECKS_H */
