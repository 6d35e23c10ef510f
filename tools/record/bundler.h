/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RECORD_BUNDLER_H
#define KTRAIL_RECORD_BUNDLER_H

#include "encoder.h"

/* Gathers one CPU's events after another's into FtraceEventBundles. */
struct bundler;

struct bundler *bundler_new(struct source *source, struct encoder *encoder, unsigned int nr_cpus,
			    bool compact);
void bundler_free(struct bundler *bundler);

/* For feed_read(). It leaves a packet open, until bundler_flush(). */
void bundler_take(struct feed_page *page, void *bundler);
void bundler_flush(struct bundler *bundler);

#endif /* KTRAIL_RECORD_BUNDLER_H */
