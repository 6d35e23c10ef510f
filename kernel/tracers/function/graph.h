/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _KT_GRAPH_H
#define _KT_GRAPH_H

#include "returns.h"

/* A call's place: the same word in its entry and its exit. */
#define KT_PLACE_DEPTH GENMASK(9, 0) /* zero for the outermost */
#define KT_PLACE_IRQ BIT(16) /* made by a hard interrupt or an NMI */
#define KT_PLACE_IRQ_EDGE BIT(17) /* and its caller was not */

struct kt_graph_entry {
	s32 ip; /* in kt_text_pack() form */
	u32 place;
};

struct kt_graph_exit {
	struct kt_graph_entry call;
	u64 ns;
	u64 value;
} __kt_payload;

/**
 * struct kt_graph_scope - set_graph_function and set_graph_notrace, for hooks to read
 * @roots: only these and their callees are recorded
 * @muted: these and their callees are not
 */
struct kt_graph_scope {
	struct kt_functions roots;
	struct kt_functions muted;
};

/**
 * struct kt_graph - function_graph in an instance
 * @returns: its hooks
 * @scope: NULL while both of those files are empty
 * @usual_from: the first of the values with which a task's call may take the inline path
 * @usual_count: and how many they are
 */
struct kt_graph {
	struct kt_returns returns;
	struct kt_graph_scope *scope;
	u32 usual_from;
	u32 usual_count;
};

/**
 * struct kt_graph_reader - what a reader remembers of a CPU's lines
 * @started: there has been one
 * @irq_continues: the next line belongs to the interrupt that the last one did
 * @pid: the last one's task
 * @open: how many calls it left open
 * @entered: the function that was last entered at each depth, if its brace is open
 */
struct kt_graph_reader {
	bool started;
	bool irq_continues;
	int pid;
	u32 open;
	s32 entered[64];
};

/* graph.c */
int kt_graph_check(struct kt_instance *inst, void *state);
int kt_graph_start(struct kt_instance *inst, void *state);
void kt_graph_stop(struct kt_instance *inst, void *state);
int kt_graph_update(struct kt_instance *inst, void *state, enum kt_change change);
size_t kt_graph_export_entry(const struct kt_record *record, void *body, u16 *id);
size_t kt_graph_export_exit(const struct kt_record *record, void *body, u16 *id);

/* graph_text.c */
void kt_put_duration(struct kt_printer *p, u64 ns);
void kt_put_losses(struct kt_printer *p, struct kt_returns *returns);
void kt_graph_print_header(struct kt_printer *p, void *state);
void kt_graph_print_line(struct kt_printer *p, const struct kt_record *record);
void kt_graph_print_entry(struct kt_printer *p, const struct kt_record *record);
void kt_graph_print_exit(struct kt_printer *p, const struct kt_record *record);

#endif /* _KT_GRAPH_H */
