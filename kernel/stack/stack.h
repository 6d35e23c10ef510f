/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _KT_STACK_H
#define _KT_STACK_H

#include <linux/seq_file.h>
#include <ktrail/stack.h>

/* table.c: under kt_mutex. */
int kt_stack_table_alloc(void);
void kt_stack_table_free(void);
void kt_stack_table_show(struct seq_file *m);

/* orc.c, or generic.c for any other unwinder. The first three are under kt_mutex. */
int kt_frames_alloc(void);
void kt_frames_free(void);
void kt_frames_forget(void);
/* From the caller outwards, with preemption off. Fills at most @room entries. */
unsigned int kt_walk(unsigned long first, unsigned long *entries, unsigned int room);
unsigned int kt_walk_regs(struct pt_regs *regs, unsigned long *entries, unsigned int room);

/* capture.c */
void kt_stacks_release(struct kt_instance *inst); /* under kt_mutex */
unsigned int kt_record_stack(const struct kt_record *record, const unsigned long **entries);
void kt_put_stack_record(struct kt_printer *p, const struct kt_record *record);

#endif /* _KT_STACK_H */
