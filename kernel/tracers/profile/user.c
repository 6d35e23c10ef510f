// SPDX-License-Identifier: GPL-2.0-only
/*
 * User stacks, without frame pointers.
 *
 * How to step out of a frame is in its file's .eh_frame, which is no reading
 * for an interrupt. So a stack that has a frame not met before is copied to the
 * reader, which unwinds it, and writes the rules that it used to profile/rules.
 * From then on such a stack takes a lookup and a load or two a frame, however
 * large its frames are, and can be counted here.
 *
 * Nothing that a rule or a stack says is trusted: a wrong one can only give a
 * wrong list of the task's own words.
 */
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/sched/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "compat/sample.h"
#include "profile.h"

/* A rule is filed under each block of code that it covers. */
#define BLOCK_BITS 7
#define MAX_SPAN 8192

#define SLOT_BITS 17
#define MAX_PROBES 64
#define MAX_RULES (BIT(SLOT_BITS) / 2)

/* Which register the caller's stack pointer, the CFA, is a fixed way from. */
enum base {
	BASE_SP,
	BASE_FP,
	BASE_END, /* there is no caller */
};

static const char *const base_names[] = { "sp", "fp", "end" };

/**
 * struct rule - how to step out of a frame
 * @space: the code that it is for; zero in an empty slot
 * @first: the first address that it covers
 * @span: how far on the last one is
 * @base: an &enum base
 * @cfa: bytes above the base
 * @return_address: bytes below the CFA, or zero if it is in the link register
 * @fp: bytes below the CFA, or zero if the frame pointer is still the caller's
 */
struct rule {
	u64 space;
	unsigned long first;
	u16 span;
	u16 base;
	u32 cfa;
	u32 return_address;
	u32 fp;
};

/* An open hash table. The last slot is always empty. */
struct prof_rules {
	struct rule slots[BIT(SLOT_BITS) + MAX_PROBES];
	unsigned int count;
};

struct frame {
	unsigned long sp;
	unsigned long fp;
};

static __always_inline u32 slot_of(u64 space, unsigned long address)
{
	return hash_64(space + (address >> BLOCK_BITS), SLOT_BITS);
}

static __always_inline const struct rule *find_rule(const struct prof_rules *rules, u64 space,
						    unsigned long address)
{
	const struct rule *rule;

	for (rule = rules->slots + slot_of(space, address);; rule++) {
		/* [filed] pairs with the release in add_rule(): the rule is whole. */
		u64 owner = smp_load_acquire(&rule->space);

		if (likely(owner == space && address - rule->first <= rule->span))
			return rule;
		if (!owner)
			return NULL;
	}
}

/* The reader will teach again what is still in use. */
static void drop_rules(struct prof_rules *rules)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(rules->slots); i++)
		WRITE_ONCE(rules->slots[i].space, 0);
	rules->count = 0;
	kt_synchronize();
}

/* @rule covers part of one block. */
static void add_rule(struct prof_rules *rules, const struct rule *rule)
{
	struct rule *slot = &rules->slots[slot_of(rule->space, rule->first)];
	struct rule *end = slot + MAX_PROBES, unowned = *rule;

	if (rules->count == MAX_RULES)
		drop_rules(rules);
	for (; slot < end && slot->space; slot++) {
		if (slot->space == rule->space && slot->first <= rule->first &&
		    slot->first + slot->span >= rule->first + rule->span)
			return;
	}
	if (slot == end)
		return;
	unowned.space = 0;
	*slot = unowned;
	/* [filed] */
	smp_store_release(&slot->space, rule->space);
	rules->count++;
}

/*
 * A line of profile/rules: "SPACE FIRST LAST BASE CFA RETURN_ADDRESS FP" in
 * hexadecimal, or "forget PID". Without @apply it is only checked.
 */
static bool take_line(struct prof *prof, const char *line, bool apply)
{
	struct rule rule = {};
	unsigned long last;
	char name[4], extra;
	unsigned int pid;
	int base;

	if (sscanf(line, "forget %u %c", &pid, &extra) == 1) {
		u32 *epoch = &prof->epochs[pid % PROF_EPOCHS];

		WRITE_ONCE(*epoch, *epoch + apply);
		return true;
	}
	if (sscanf(line, "%llx %lx %lx %3s %x %x %x %c", &rule.space, &rule.first, &last, name,
		   &rule.cfa, &rule.return_address, &rule.fp, &extra) != 7)
		return false;
	base = match_string(base_names, ARRAY_SIZE(base_names), name);
	if (base < 0 || !rule.space || last > LONG_MAX || rule.first > last ||
	    last - rule.first > MAX_SPAN)
		return false;

	for (rule.base = base; apply && rule.first <= last; rule.first += rule.span + 1) {
		rule.span = min(last, rule.first | (BIT(BLOCK_BITS) - 1)) - rule.first;
		add_rule(prof->rules, &rule);
	}
	return true;
}

int prof_rules_store(struct kt_instance *inst, void *state, char *text)
{
	const char *line, *end = text + strlen(text);
	struct prof *prof = state;

	if (!prof->running)
		return kt_refuse(inst, -EINVAL, "select the tracer first");
	strreplace(text, '\n', '\0');
	for (line = text; line < end; line += strlen(line) + 1) {
		if (!take_line(prof, line, false))
			return kt_refuse(inst, -EINVAL, "this is no rule: %s", line);
	}
	for (line = text; line < end; line += strlen(line) + 1)
		take_line(prof, line, true);
	return 0;
}

int prof_rules_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	const struct prof *prof = state;

	seq_printf(m, "%u\n", prof->running ? prof->rules->count : 0);
	return 0;
}

int prof_rules_alloc(struct prof *prof)
{
	prof->rules = vzalloc(sizeof(*prof->rules));
	return prof->rules ? 0 : -ENOMEM;
}

/* An address from @limit on becomes NULL, even for a CPU that is speculating. */
static __always_inline unsigned long __user *user_word(unsigned long address, unsigned long limit)
{
	/* Without five-level paging it is a constant, and too wide for x86's comparison. */
	OPTIMIZER_HIDE_VAR(limit);
	return (unsigned long __user *)array_index_nospec(address, limit);
}

enum walk_end {
	WALK_WHOLE,
	WALK_NO_RULE,
	WALK_STUCK, /* a rule led nowhere, or there is no more room */
};

/*
 * Add the callers of *@frame, whose address is just before *@out, and move both to the last.
 * @link is the link register. User access has begun, up to @limit, so this calls nothing.
 */
static __always_inline enum walk_end walk(const struct prof_rules *rules, u64 space,
					  struct frame *frame, unsigned long link,
					  unsigned long limit, unsigned long **out)
{
	const unsigned long *end = *out + KT_PROFILE_USER_DEPTH - 1;
	unsigned long address = (*out)[-1];

	for (; *out < end; link = 0) {
		const struct rule *rule = find_rule(rules, space, address);
		unsigned long cfa;

		if (unlikely(!rule))
			return WALK_NO_RULE;
		if (likely(rule->base == BASE_SP))
			cfa = frame->sp + rule->cfa;
		else if (rule->base == BASE_END || !frame->fp)
			return WALK_WHOLE;
		else if (frame->fp + rule->cfa >= frame->sp)
			cfa = frame->fp + rule->cfa;
		else
			break;

		if (likely(rule->return_address))
			unsafe_get_user(link, user_word(cfa - rule->return_address, limit), stuck);
		else if (!link)
			break;
		if (rule->fp)
			unsafe_get_user(frame->fp, user_word(cfa - rule->fp, limit), stuck);
		if (unlikely(!link))
			return WALK_WHOLE;

		frame->sp = cfa;
		*(*out)++ = kt_user_code_address(link);
		/* The call's rule: what follows it may be another function. */
		address = kt_user_code_address(link) - 1;
	}
stuck:
	return WALK_STUCK;
}

/*
 * How far it is from @sp to the top of its stack, or further. The main thread's
 * ends at the arguments, and C libraries put another's under its thread pointer.
 */
static unsigned long stack_above(const struct task_struct *task, const struct mm_struct *mm,
				 unsigned long sp)
{
	return min(READ_ONCE(mm->start_stack) - sp, (unsigned long)kt_thread_pointer(task) - sp);
}

/* Have @above bytes copied, or as many as are allowed, for the frame of the draft's registers. */
static void plan_copy(const struct prof *prof, struct prof_draft *draft, unsigned long above)
{
	above = min_t(u64, above, prof->set.stack_bytes);
	draft->from = user_stack_pointer(&draft->regs) - KT_PROFILE_RED_ZONE;
	draft->sample.copied = ALIGN(above + 1, sizeof(long)) + KT_PROFILE_RED_ZONE;
}

/* Leave the stack to the reader, from the innermost frame if it all fits, or else from @frame. */
static noinline void hand_over(const struct prof *prof, struct prof_draft *draft,
			       const struct pt_regs *regs, struct frame frame)
{
	struct kt_profile_key *key = &draft->sample.key;

	draft->regs = *regs;
	if (stack_above(current, current->mm, user_stack_pointer(&draft->regs)) <=
	    prof->set.stack_bytes) {
		key->nr_user = 1;
	} else if (key->nr_user > 1) {
		instruction_pointer_set(&draft->regs,
					draft->frames[key->nr_kernel + key->nr_user - 1] - 1);
		draft->regs.sp = frame.sp;
		kt_regs_fp(&draft->regs) = frame.fp;
	}
	plan_copy(prof, draft, stack_above(current, current->mm, user_stack_pointer(&draft->regs)));
}

/* Add the innermost user frame. Returns whether its callers can be looked for. */
static __always_inline bool add_innermost(struct prof_draft *draft, struct task_struct *task,
					  struct pt_regs *regs)
{
	struct kt_profile_key *key = &draft->sample.key;

	/* In an exec, the registers may be those of a program that has gone. */
	if (task->flags & PF_KTHREAD || task->in_execve || !user_mode(regs) ||
	    !instruction_pointer(regs))
		return false;
	draft->frames[key->nr_kernel] = instruction_pointer(regs);
	key->nr_user = 1;
	key->flags |= KT_PROFILE_TRUNCATED;
	return kt_regs_are_native(regs);
}

/* Add the current task's user frames to the draft, or plan a copy of its stack. */
void prof_user_stack(const struct prof *prof, struct prof_draft *draft)
{
	struct kt_profile_key *key = &draft->sample.key;
	unsigned long *first = draft->frames + key->nr_kernel, *out = first + 1;
	struct pt_regs *regs = task_pt_regs(current);
	unsigned long limit = TASK_SIZE_MAX - sizeof(long);
	enum walk_end end = WALK_STUCK;
	struct frame frame;

	if (!current->mm || !add_innermost(draft, current, regs))
		return;
	frame = (struct frame){ user_stack_pointer(regs), kt_regs_fp(regs) };
	/* An NMI can find another address space loaded, which only this function can tell. */
	if (in_nmi() && copy_from_user_nofault(first, (void __user *)frame.sp, 0))
		return;

	pagefault_disable();
	if (user_read_access_begin((void __user *)NULL, limit)) {
		end = walk(prof->rules, key->space, &frame, kt_regs_link(regs), limit, &out);
		user_read_access_end();
	}
	pagefault_enable();
	key->nr_user = out - first;

	if (likely(end == WALK_WHOLE))
		key->flags &= ~KT_PROFILE_TRUNCATED;
	else if (end == WALK_NO_RULE && prof->set.stack_bytes)
		hand_over(prof, draft, regs, frame);
}

/* A stack can have pages that were never touched, or are swapped out. They read as zeroes. */
static void read_pages(struct task_struct *other, void *to, unsigned long from, size_t size)
{
	while (size) {
		size_t part = min(size, PAGE_SIZE - offset_in_page(from));

		if (other ? access_process_vm(other, from, to, part, FOLL_NOFAULT) != part :
			    copy_from_user_nofault(to, (void __user *)from, part))
			memset(to, 0, part);
		to += part;
		from += part;
		size -= part;
	}
}

void prof_user_read(void *to, unsigned long from, size_t size)
{
	read_pages(NULL, to, from, size);
}

/* As prof_user_stack(), for a task that is not running. Returns the copy, if any, for kvfree(). */
void *prof_user_stack_of(const struct prof *prof, struct prof_draft *draft,
			 struct task_struct *task)
{
	struct mm_struct *mm = get_task_mm(task);
	void *copy = NULL;

	if (!mm)
		return NULL;
	/* Nothing that a module can call keeps the task's kernel stack from being freed. */
	if (!copy_from_kernel_nofault(&draft->regs, task_pt_regs(task), sizeof(draft->regs)) &&
	    add_innermost(draft, task, &draft->regs) && prof->set.stack_bytes) {
		plan_copy(prof, draft, stack_above(task, mm, user_stack_pointer(&draft->regs)));
		copy = kvmalloc(draft->sample.copied, GFP_KERNEL);
	}
	mmput(mm);

	if (copy)
		read_pages(task, copy, draft->from, draft->sample.copied);
	else
		draft->sample.copied = 0;
	return copy;
}
