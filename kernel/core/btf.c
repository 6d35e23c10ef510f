// SPDX-License-Identifier: GPL-2.0-only
/*
 * <ktrail/btf.h>. The kernel exports no way to search its BTF, but shows it in sysfs.
 */
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "core/btf_parse.h"

#define BTF_FILE "/sys/kernel/btf/vmlinux"
#define NO_MEMORY "there is no memory to read the kernel's BTF"

/* kernel_read_file() would do, but warns about every purpose that we could give it. */
static const char *read_blob(struct kt_btf *btf, struct file *file)
{
	loff_t pos = 0;
	void *blob;

	/* Offsets are about to be trusted, so they must come from the kernel. */
	if (file_inode(file)->i_sb->s_magic != SYSFS_MAGIC)
		return BTF_FILE " is not in sysfs";

	btf->size = i_size_read(file_inode(file));
	blob = kvmalloc(btf->size, GFP_KERNEL);
	btf->blob = blob;
	btf->index = kvmalloc_array(KT_BTF_MAX_TYPES(btf->size), sizeof(u32), GFP_KERNEL);
	if (!blob || !btf->index)
		return NO_MEMORY;

	while (pos < btf->size) {
		if (kernel_read(file, blob + pos, btf->size - pos, &pos) <= 0)
			return BTF_FILE " cannot be read";
		cond_resched();
	}
	return NULL;
}

/* A struct that is in the headers too tests both the parser and the blob. */
static const char *check(const struct kt_btf *btf)
{
	int offset = kt_btf_offset(btf, "task_struct", "se.vruntime", sizeof(u64));

	if (offset != offsetof(struct task_struct, se.vruntime))
		return "the kernel's BTF disagrees with its headers";
	return NULL;
}

struct kt_btf *kt_btf_open(const char **reason)
{
	struct file *file = filp_open(BTF_FILE, O_RDONLY, 0);
	struct kt_btf *btf;

	if (IS_ERR(file)) {
		*reason = IS_ENABLED(CONFIG_DEBUG_INFO_BTF) ?
				  BTF_FILE " cannot be opened" :
				  "this kernel lacks CONFIG_DEBUG_INFO_BTF";
		return NULL;
	}
	btf = kzalloc(sizeof(*btf), GFP_KERNEL);
	*reason = btf ? read_blob(btf, file) : NO_MEMORY;
	filp_close(file, NULL);

	if (!*reason)
		*reason = kt_btf_parse(btf) ?: check(btf);
	if (!*reason)
		return btf;
	kt_btf_close(btf);
	return NULL;
}
EXPORT_SYMBOL_GPL(kt_btf_open);

void kt_btf_close(struct kt_btf *btf)
{
	if (!btf)
		return;
	kvfree(btf->index);
	kvfree(btf->blob);
	kfree(btf);
}
EXPORT_SYMBOL_GPL(kt_btf_close);

int kt_btf_member(const struct kt_btf *btf, const char *type, const char *path,
		  struct kt_member *member)
{
	return kt_btf_search(btf, type, path, member);
}
EXPORT_SYMBOL_GPL(kt_btf_member);

int kt_btf_offset(const struct kt_btf *btf, const char *type, const char *path, size_t size)
{
	struct kt_member member;
	int err = kt_btf_search(btf, type, path, &member);

	if (err)
		return err;
	return member.size == size && !member.bits ? member.offset : -EINVAL;
}
EXPORT_SYMBOL_GPL(kt_btf_offset);
