/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_DOCUMENTS_H
#define KTRAIL_QUERY_DOCUMENTS_H

#include "database.h"

/* What one trace can be turned into. These write to the output. */

/* A page that needs nothing else. */
int report_write(struct database *db);
/* Chrome's trace event format. */
int chrome_write(struct database *db);

#endif /* KTRAIL_QUERY_DOCUMENTS_H */
