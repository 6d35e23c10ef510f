// SPDX-License-Identifier: GPL-2.0-only
/*
 * The names that caches were created under. SLUB merges caches that are alike,
 * and then only sysfs remembers the later names, as links.
 */
#include <linux/fs.h>
#include <linux/kernfs.h>
#include <linux/magic.h>
#include <linux/namei.h>
#include <linux/uaccess.h>

#include "slab.h"

#define FOLDER "/sys/kernel/slab"
#define LIST_SIZE (128 * 1024)

struct listing {
	struct dir_context context;
	char *names;
	size_t used;
};

static bool add_name(struct dir_context *context, const char *name, int len, loff_t pos, u64 ino,
		     unsigned int type)
{
	struct listing *listing = container_of(context, struct listing, context);

	/* The folder of a cache that can be merged has a made-up name, like ":0000192". */
	if (*name == '.' || *name == ':')
		return true;
	if (listing->used + len + 2 > LIST_SIZE)
		return false;
	memcpy(listing->names + listing->used, name, len);
	listing->used += len + 1;
	return true;
}

/* Strings that end with an empty one, for kvfree(); NULL if sysfs cannot be read. */
char *kt_caches_list(void)
{
	struct listing listing = { .context.actor = add_name };
	struct file *folder = filp_open(FOLDER, O_RDONLY | O_DIRECTORY, 0);

	if (IS_ERR(folder))
		return NULL;
	if (file_inode(folder)->i_sb->s_magic == SYSFS_MAGIC)
		listing.names = kvzalloc(LIST_SIZE, GFP_KERNEL);
	if (listing.names)
		iterate_dir(folder, &listing.context);
	filp_close(folder, NULL);
	return listing.names;
}

/* The node stays, but we cannot keep its cache from going: read first, and check after. */
static int read_cache(const struct kernfs_node *node, char name[KT_CACHE_NAME_SIZE])
{
	struct kobject *kobject = node->priv;
	struct kmem_cache *cache = (void *)kobject - kt_layout.cache.kobj;
	void *slab = virt_addr_valid(cache) ? kt_slab_of(cache) : NULL;
	struct kernfs_node *owner;
	int users;

	if (!slab || kt_cache_of(slab) != kt_layout.caches)
		return -ENOENT;
	kt_cache_copy_name(cache, name);
	if (get_kernel_nofault(users, (int *)((void *)cache + kt_layout.cache.refcount)) ||
	    get_kernel_nofault(owner, &kobject->sd) || owner != node)
		return -ENOENT;
	return max(users, 1);
}

/* Find the name that the cache behind @alias goes by. Returns how many were merged in it. */
int kt_cache_resolve(const char *alias, char name[KT_CACHE_NAME_SIZE])
{
	char place[sizeof(FOLDER) + NAME_MAX + 1];
	struct path path;
	int result;

	snprintf(place, sizeof(place), FOLDER "/%s", alias);
	result = kern_path(place, LOOKUP_FOLLOW | LOOKUP_DIRECTORY, &path);
	if (result)
		return result;
	result = path.dentry->d_sb->s_magic == SYSFS_MAGIC ?
			 read_cache(d_inode(path.dentry)->i_private, name) :
			 -ENOENT;
	path_put(&path);
	return result;
}
