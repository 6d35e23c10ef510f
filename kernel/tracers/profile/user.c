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
#include <linux/sched/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "compat/sample.h"
#include "profile.h"

/* A rule is filed under each block of code that it covers. */
#define BLOCK_BITS 7
#define BLOCK_BYTES BIT(BLOCK_BITS)
#define MAX_BLOCKS 64

#define SLOT_BITS 17
#define MAX_PROBES 64
#define MAX_RULES (BIT(SLOT_BITS) / 2)

/* Which register the caller's stack pointer, the CFA, is a fixed way from. */
enum base {
	BASE_UNKNOWN,
	BASE_SP,
	BASE_FP,
	BASE_END, /* there is no caller */
};

static const char *const base_names[] = { "?", "sp", "fp", "end" };

/* Distances are in words. A register that has none is as the caller left it. */
union rule {
	u64 word;
	struct {
		u64 first : BLOCK_BITS; /* byte of the block */
		u64 last : BLOCK_BITS;
		u64 base : 2;
		u64 return_address : 14; /* below the CFA */
		u64 fp : 14; /* below the CFA */
		u64 cfa : 20; /* above the base */
	};
};

/* Hooks read slots as they change. One that is half written matches no block. */
struct slot {
	u64 seal; /* the block's key ^ the rule */
	u64 rule;
};

struct prof_rules {
	unsigned int count;
	struct slot slots[BIT(SLOT_BITS) + MAX_PROBES];
};

struct frame {
	unsigned long ip;
	unsigned long sp;
	unsigned long fp;
};

static __always_inline u64 block_key(u64 space, unsigned long address)
{
	return space + (address >> BLOCK_BITS);
}

/* The word is zero if there is none. The last slot is always empty. */
static __always_inline union rule find_rule(const struct prof_rules *rules, u64 space,
					    unsigned long address)
{
	u64 key = block_key(space, address), byte = address % BLOCK_BYTES;
	const struct slot *slot = &rules->slots[hash_64(key, SLOT_BITS)];
	union rule rule;

	for (;; slot++) {
		rule.word = READ_ONCE(slot->rule);
		if (likely((READ_ONCE(slot->seal) ^ rule.word) == key && byte >= rule.first &&
			   byte <= rule.last) ||
		    !rule.word)
			return rule;
	}
}

/* When the table is full it starts again, and the reader teaches what is still in use. */
static void add_rule(struct prof_rules *rules, u64 key, union rule rule)
{
	struct slot *slot = &rules->slots[hash_64(key, SLOT_BITS)];
	struct slot *end = slot + MAX_PROBES;

	if (rules->count == MAX_RULES)
		memset(rules, 0, sizeof(*rules));
	while (slot < end && slot->rule &&
	       (slot->rule != rule.word || slot->seal != (key ^ rule.word)))
		slot++;
	if (slot == end || slot->rule)
		return;
	WRITE_ONCE(slot->seal, key ^ rule.word);
	WRITE_ONCE(slot->rule, rule.word);
	rules->count++;
}

/*
 * A line of profile/rules: "SPACE FIRST LAST BASE CFA RETURN_ADDRESS FP" in
 * hexadecimal, or "forget PID". Without @apply it is only checked.
 */
static bool take_line(struct prof *prof, const char *line, bool apply)
{
	unsigned int cfa, return_address, fp, pid;
	unsigned long first, last;
	union rule rule = {};
	char name[4], extra;
	u64 space;
	int base;

	if (sscanf(line, "forget %u %c", &pid, &extra) == 1) {
		WRITE_ONCE(prof->epochs[pid % PROF_EPOCHS],
			   prof->epochs[pid % PROF_EPOCHS] + apply);
		return true;
	}
	if (sscanf(line, "%llx %lx %lx %3s %x %x %x %c", &space, &first, &last, name, &cfa,
		   &return_address, &fp, &extra) != 7)
		return false;
	base = match_string(base_names, ARRAY_SIZE(base_names), name);
	if (base <= BASE_UNKNOWN || first > last || last >= TASK_SIZE_MAX ||
	    last - first > MAX_BLOCKS * BLOCK_BYTES)
		return false;

	rule.base = base;
	rule.cfa = cfa / sizeof(long);
	rule.return_address = return_address / sizeof(long);
	rule.fp = fp / sizeof(long);
	/* What a rule cannot hold stays the reader's to unwind. */
	apply &= rule.cfa * sizeof(long) == cfa && rule.fp * sizeof(long) == fp &&
		 rule.return_address * sizeof(long) == return_address;

	for (; apply && first <= last; first = ALIGN(first + 1, BLOCK_BYTES)) {
		rule.first = first % BLOCK_BYTES;
		rule.last = min(last, first | (BLOCK_BYTES - 1)) % BLOCK_BYTES;
		add_rule(prof->rules, block_key(space, first), rule);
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

static __always_inline bool peek(unsigned long *word, unsigned long address)
{
	return !get_user(*word, (unsigned long __user *)address);
}

/*
 * Add the callers of *@frame, from @out on. Returns the new end. *@frame is the
 * last one, and *@base says why: its rule is unknown, it is the outermost, or
 * else the rule led nowhere. Page faults are disabled.
 */
static __always_inline unsigned long *walk(const struct prof_rules *rules, u64 space,
					   struct frame *frame, unsigned long link,
					   unsigned long *out, enum base *base)
{
	unsigned long *end = out + KT_PROFILE_USER_DEPTH - 1;
	unsigned long address = frame->ip;

	for (;; link = 0) {
		union rule rule = find_rule(rules, space, address);
		unsigned long cfa = rule.base == BASE_SP ? frame->sp : frame->fp;

		*base = rule.base;
		if (unlikely(rule.base == BASE_UNKNOWN || rule.base == BASE_END || out == end))
			return out;
		if (unlikely(!cfa))
			break;
		cfa += rule.cfa * sizeof(long);
		if (unlikely(cfa < frame->sp))
			return out;
		if (likely(rule.return_address) ?
			    !peek(&link, cfa - rule.return_address * sizeof(long)) :
			    !link)
			return out;
		if (rule.fp && !peek(&frame->fp, cfa - rule.fp * sizeof(long)))
			return out;
		if (unlikely(!link))
			break;

		frame->sp = cfa;
		frame->ip = kt_user_code_address(link);
		*out++ = frame->ip;
		/* The call's rule: what follows it may be another function. */
		address = frame->ip - 1;
	}
	*base = BASE_END;
	return out;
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
		instruction_pointer_set(&draft->regs, frame.ip - 1);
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
	unsigned long *first = draft->frames + key->nr_kernel;
	struct pt_regs *regs = task_pt_regs(current);
	struct frame frame;
	enum base base;
	char byte;

	if (!current->mm || !add_innermost(draft, current, regs))
		return;
	frame = (struct frame){ *first, user_stack_pointer(regs), kt_regs_fp(regs) };
	/* An NMI can find another address space loaded, which only this function can tell. */
	if (in_nmi() && copy_from_user_nofault(&byte, (void __user *)frame.sp, 0))
		return;

	pagefault_disable();
	key->nr_user =
		walk(prof->rules, key->space, &frame, kt_regs_link(regs), first + 1, &base) - first;
	pagefault_enable();

	if (likely(base == BASE_END))
		key->flags &= ~KT_PROFILE_TRUNCATED;
	else if (base == BASE_UNKNOWN && prof->set.stack_bytes)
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
