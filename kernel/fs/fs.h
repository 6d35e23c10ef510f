/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * ktrailfs. Files are rows of tables, and get an inode only when looked up.
 */
#ifndef _KT_FS_H
#define _KT_FS_H

#include <linux/limits.h>

#include "compat/fs.h"
#include "core/core.h"

struct kt_entry;

/**
 * struct kt_node - what an inode stands for
 * @inst: the instance that it belongs to
 * @entry: its row
 * @index: which CPU, option or plugin. Children inherit it; it starts as %KT_ALL_CPUS.
 * @object: which knob, system or event. Children inherit it too.
 * @serial: for the entry's own use
 * @cpu: which CPU, where @index is a plugin
 */
struct kt_node {
	struct kt_instance *inst;
	const struct kt_entry *entry;
	int index;
	void *object;
	u32 serial;
	int cpu;
};

struct kt_dirent {
	const char *name; /* valid under kt_mutex */
	char buffer[16]; /* for a name that is made up */
	umode_t mode; /* zero for what the entry implies */
	struct kt_node node;
};

/**
 * struct kt_word_ops - a file that takes a list of words, all of them or none
 * @begin: start an edit, from nothing if @truncate. NULL for want of memory.
 * @word: check a word, and add it to the edit
 * @commit: make the edit, or fail and change nothing
 * @end: free the edit
 * @check: if given, an edit lasts until the file is closed, and not for one write.
 *	Shells ignore what close() returns, so after a first line this says whether it would do.
 */
struct kt_word_ops {
	void *(*begin)(const struct kt_node *node, bool truncate);
	int (*word)(void *edit, char *word);
	int (*commit)(void *edit);
	void (*end)(void *edit);
	int (*check)(void *edit);
};

/**
 * struct kt_entry - a file or a folder
 * @name: its name
 * @help: its line in README
 * @root_only: instances do not have it
 * @variant: tells apart the rows that share callbacks
 * @show: print the file
 * @store: take one write, without its surrounding space
 * @truncate: what opening with O_TRUNC does
 * @words: instead of @store
 * @fops: instead of all those, for a stream. Its open calls kt_node_pin().
 * @mode: the permissions of a file with @fops
 * @children: a folder's fixed entries: a NULL-ended list of tables
 * @next: its other entries: fill @out with the first at or after *@pos, and
 *	move past it. Returns whether there was one, or an error.
 * @load: called without kt_mutex, to load plugins or lists: before the lookup of
 *	a name that is not fixed, before @store with the text, and before an open
 *	for reading with NULL
 * @exists: called without kt_mutex: false once what the node stands for is gone
 * @owner: a module that must stay while the file is open
 *
 * The other callbacks run under kt_mutex.
 */
struct kt_entry {
	const char *name;
	const char *help;
	bool root_only;
	int variant;

	int (*show)(const struct kt_node *node, struct seq_file *m);
	int (*store)(const struct kt_node *node, char *text);
	int (*truncate)(const struct kt_node *node);
	const struct kt_word_ops *words;
	const struct file_operations *fops;
	umode_t mode;

	const struct kt_entry *const *children;
	int (*next)(const struct kt_node *dir, unsigned long *pos, struct kt_dirent *out);

	void (*load)(const struct kt_node *node, const char *text);
	bool (*exists)(const struct kt_node *node);
	struct module *(*owner)(const struct kt_node *node);
};

#define KT_TABLES(...) ((const struct kt_entry *const[]){ __VA_ARGS__, NULL })

static inline bool kt_is_folder(const struct kt_entry *entry)
{
	return entry->children || entry->next;
}

static inline struct kt_node *kt_node(const struct inode *inode)
{
	return inode->i_private;
}

/* super.c */
int kt_fs_init(void);
void kt_fs_exit(void);
void kt_fs_own(struct inode *inode);
int kt_fs_keep(struct dentry *dentry);
void kt_fs_forget(struct kt_instance *inst);

/* inode.c */
extern const struct dentry_operations kt_dentry_ops;
struct inode *kt_inode_create(struct super_block *sb, const struct kt_dirent *dirent, u64 ino);
void kt_inode_evict(struct inode *inode);
bool kt_node_exists(const struct kt_node *node);

/* file.c */
#define KT_MAX_STORE (16 * 1024)

/* An open file that has no @fops of its own. */
struct kt_file {
	const struct kt_node *node;
	struct kt_words *words;
	loff_t written; /* apart from the file position, which stays for reading */
};

extern const struct file_operations kt_file_fops;
int kt_node_pin(const struct kt_node *node);
void kt_node_unpin(const struct kt_node *node);
char *kt_copy_text(const char __user *buffer, size_t count);
int kt_refuse_text(struct file *file, int error, size_t limit);
int kt_file_result(struct file *file, const char *command, int error);
ssize_t kt_file_store(struct file *file, const char __user *buffer, size_t count, loff_t *pos,
		      int (*store)(const struct kt_node *node, char *text));
int kt_parse_number(struct kt_instance *inst, const char *text, u64 min, u64 max, u64 *value);

/* words.c */
struct kt_words *kt_words_open(struct file *file);
ssize_t kt_words_write(struct kt_words *words, const char __user *buffer, size_t count);
int kt_words_flush(struct kt_words *words);
void kt_words_release(struct kt_words *words);

/* tree.c */
extern const struct kt_entry kt_instance_folder;
extern const struct kt_entry *const kt_instances_folder;
int kt_next_per_cpu(unsigned long *pos, struct kt_dirent *out, const char *prefix,
		    const struct kt_entry *entry);

/* The tables, each in the file of its name. */
extern const struct kt_entry kt_about_files[];
extern const struct kt_entry kt_buffer_files[];
extern const struct kt_entry kt_cpu_buffer_files[];
extern const struct kt_entry kt_tracer_files[];
extern const struct kt_entry kt_setting_files[];
extern const struct kt_entry kt_stat_files[];
extern const struct kt_entry kt_filter_files[];
extern const struct kt_entry kt_pid_files[];
extern const struct kt_entry kt_trace_files[];
extern const struct kt_entry kt_marker_files[];
extern const struct kt_entry kt_raw_files[];
extern const struct kt_entry kt_event_files[];
extern const struct kt_entry kt_format_files[];
extern const struct kt_entry kt_ftrace_event_files[];

/* filter_files.c */
extern const struct kt_word_ops kt_set_file_ops;
int kt_set_file_show(const struct kt_node *node, struct seq_file *m);

/* knob_files.c */
int kt_next_plugin_folder(const struct kt_node *dir, unsigned long *pos, struct kt_dirent *out);
void kt_load_plugin_folder(const struct kt_node *dir, const char *name);

#endif /* _KT_FS_H */
