/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's headers that most of our files come to include, for "precompile". */
#include <linux/fs.h>
#include <linux/ftrace.h>
#include <linux/interrupt.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/trace_events.h>
#include <linux/uaccess.h>
