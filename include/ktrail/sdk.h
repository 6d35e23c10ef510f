/* SPDX-License-Identifier: MIT */
/*
 * libktrail: a program's own events, on the timeline of a Perfetto trace.
 *
 *	KTRAIL_BEGIN("gfx", "frame", KTRAIL_INT("number", n));
 *	draw();
 *	KTRAIL_END("gfx");
 *
 * Run the program with KTRAIL_OUTPUT=FILE, or beside "ktrail record". The
 * macros work in any thread and in signal handlers, and leave errno alone.
 * Their arguments are evaluated only while the category is recorded.
 */
#ifndef KTRAIL_SDK_H
#define KTRAIL_SDK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Events. The category and the name are string literals, and any details follow them. */

/* KTRAIL_BEGIN(category, name, detail...) starts a slice, which the thread's next end closes. */
#define KTRAIL_BEGIN(...) KTRAIL_EVENT_(KTRAIL_TYPE_BEGIN, __VA_ARGS__, KTRAIL_LAST_)
/* KTRAIL_END(category, detail...) */
#define KTRAIL_END(...) KTRAIL_END_(__VA_ARGS__, KTRAIL_LAST_)
/* KTRAIL_SCOPE(category, name, detail...) is a slice of this thread, up to the end of the block. */
#define KTRAIL_SCOPE(...) KTRAIL_SCOPE_(__COUNTER__, __VA_ARGS__, KTRAIL_LAST_)
/* KTRAIL_INSTANT(category, name, detail...) */
#define KTRAIL_INSTANT(...) KTRAIL_EVENT_(KTRAIL_TYPE_INSTANT, __VA_ARGS__, KTRAIL_LAST_)
/* The new value of one of the process's counters. */
#define KTRAIL_COUNTER(category, name, value) \
	KTRAIL_EVENT_(KTRAIL_TYPE_COUNTER, category, name, KTRAIL_INT(NULL, value), KTRAIL_LAST_)
#define KTRAIL_COUNTER_DOUBLE(category, name, value) \
	KTRAIL_EVENT_(KTRAIL_TYPE_COUNTER, category, name, KTRAIL_DOUBLE(NULL, value), KTRAIL_LAST_)

/* Details. Their strings are copied, and need not be literals. */

#define KTRAIL_MAX_DETAILS 16

#define KTRAIL_BOOL(name, value) ktrail_detail_(KTRAIL_DETAIL_BOOL, name, NULL, !!(value))
#define KTRAIL_INT(name, value) ktrail_int_(name, value)
#define KTRAIL_UINT(name, value) ktrail_detail_(KTRAIL_DETAIL_UINT, name, NULL, value)
#define KTRAIL_DOUBLE(name, value) ktrail_double_(name, value)
#define KTRAIL_POINTER(name, value) ktrail_pointer_(name, value)
#define KTRAIL_STRING(name, value) ktrail_detail_(KTRAIL_DETAIL_STRING, name, value, 0)
/* A name that is known only at run time, in place of the literal. */
#define KTRAIL_NAME(name) ktrail_detail_(KTRAIL_DETAIL_NAME, NULL, name, 0)
/* Put the event on the process's track of this name and number, and not on its thread's. */
#define KTRAIL_TRACK(name, number) ktrail_detail_(KTRAIL_DETAIL_TRACK, name, NULL, number)
/* Link the events of this process that give the same number. After an end it is free again. */
#define KTRAIL_FLOW(number) ktrail_detail_(KTRAIL_DETAIL_FLOW, NULL, NULL, number)
#define KTRAIL_FLOW_END(number) ktrail_detail_(KTRAIL_DETAIL_FLOW_END, NULL, NULL, number)

/* Fire a trigger of each "ktrail record" that gathers from this program. */
void ktrail_trigger(const char *name);

/* Recording in this process. These are not for signal handlers, except ktrail_flush(). */

struct ktrail_session;

/* When the buffer is full, drop and count events. Without this, the thread waits for room. */
#define KTRAIL_DROP 1U

/*
 * Record into the file @path. @categories is as KTRAIL_CATEGORIES, or NULL for
 * all. Returns NULL, with errno set, if it cannot.
 */
struct ktrail_session *ktrail_start(const char *path, const char *categories, unsigned int flags);
/* Finish the file. Returns how many events were dropped, or -1 with errno set if a write failed. */
int64_t ktrail_stop(struct ktrail_session *session);
/* Wait until the events so far are in their files, as before _exit() or an exec. */
void ktrail_flush(void);

/*
 * A data source: code that runs only while a recording asks for it by @name. It
 * writes events whose category is that name. Any callback may be NULL. They are
 * called one at a time, from any thread, and once for each recording.
 */
struct ktrail_source {
	const char *name;
	/* @config is the data source's legacy_config, or "". */
	void (*setup)(struct ktrail_source *source, const char *config);
	void (*start)(struct ktrail_source *source);
	/* What this writes is still recorded. */
	void (*stop)(struct ktrail_source *source);
	void *data;
};

/* Returns 0, or -1 with errno set. @source must last until it is removed, or until exit(). */
int ktrail_source_add(struct ktrail_source *source);
/* This stops it, if it is running. */
void ktrail_source_remove(struct ktrail_source *source);

/* The rest is the inside of the macros. */

#define KTRAIL_MAX_SESSIONS 8
#define KTRAIL_UNSEEN_ (1U << KTRAIL_MAX_SESSIONS)

enum ktrail_type {
	KTRAIL_TYPE_BEGIN = 1,
	KTRAIL_TYPE_END,
	KTRAIL_TYPE_INSTANT,
	KTRAIL_TYPE_COUNTER,
	KTRAIL_TYPE_TRIGGER
};

enum ktrail_detail_type {
	KTRAIL_DETAIL_LAST,
	KTRAIL_DETAIL_BOOL,
	KTRAIL_DETAIL_UINT,
	KTRAIL_DETAIL_INT,
	KTRAIL_DETAIL_DOUBLE,
	KTRAIL_DETAIL_STRING,
	KTRAIL_DETAIL_POINTER,
	KTRAIL_DETAIL_NAME,
	KTRAIL_DETAIL_TRACK,
	KTRAIL_DETAIL_FLOW,
	KTRAIL_DETAIL_FLOW_END
};

struct ktrail_detail {
	enum ktrail_detail_type type;
	const char *name;
	const char *text;
	uint64_t value;
};

/* One use of a macro. The library learns of it when it first runs. */
struct ktrail_site {
	unsigned int sessions; /* a bit for each that records it, or KTRAIL_UNSEEN_ */
	unsigned int listed;
	const char *category;
	const char *name;
	struct ktrail_module *module;
	struct ktrail_site *next;
	uint32_t names[KTRAIL_MAX_SESSIONS]; /* where each session has those two strings */
};

/* The program, or one of its libraries, whose sites go when it is unloaded. */
struct ktrail_module {
	struct ktrail_site *sites;
	struct ktrail_module *next;
	unsigned int users;
};

void ktrail_module_get(struct ktrail_module *module);
void ktrail_module_put(struct ktrail_module *module);
/* Returns the sessions that record it. */
unsigned int ktrail_enlist(struct ktrail_site *site);
/* @details ends with KTRAIL_DETAIL_LAST. */
void ktrail_emit(struct ktrail_site *site, enum ktrail_type type,
		 const struct ktrail_detail *details);

#ifndef KTRAIL_NO_MODULE_
extern struct ktrail_module ktrail_this_module_;
__attribute__((weak, visibility("hidden"))) struct ktrail_module ktrail_this_module_;

/* The lowest priority that a program may use: before its constructors, and after its destructors. */
static __attribute__((constructor(101), used)) void ktrail_module_comes_(void)
{
	ktrail_module_get(&ktrail_this_module_);
}

static __attribute__((destructor(101), used)) void ktrail_module_goes_(void)
{
	ktrail_module_put(&ktrail_this_module_);
}
#endif

static inline struct ktrail_detail ktrail_detail_(enum ktrail_detail_type type, const char *name,
						  const char *text, uint64_t value)
{
	struct ktrail_detail detail = { type, name, text, value };

	return detail;
}

static inline struct ktrail_detail ktrail_bits_(enum ktrail_detail_type type, const char *name,
						const void *bits)
{
	struct ktrail_detail detail = { type, name, NULL, 0 };

	__builtin_memcpy(&detail.value, bits, sizeof(detail.value));
	return detail;
}

static inline struct ktrail_detail ktrail_int_(const char *name, int64_t value)
{
	return ktrail_bits_(KTRAIL_DETAIL_INT, name, &value);
}

static inline struct ktrail_detail ktrail_double_(const char *name, double value)
{
	return ktrail_bits_(KTRAIL_DETAIL_DOUBLE, name, &value);
}

static inline struct ktrail_detail ktrail_pointer_(const char *name, const void *value)
{
	return ktrail_bits_(KTRAIL_DETAIL_POINTER, name, &value);
}

#define KTRAIL_LAST_ ktrail_detail_(KTRAIL_DETAIL_LAST, NULL, NULL, 0)

/* clang-format off */
#define KTRAIL_SITE_(site, category, name) \
	static struct ktrail_site site = \
		{ KTRAIL_UNSEEN_, 0, "" category, "" name, &ktrail_this_module_, NULL, { 0 } }
/* clang-format on */

static inline int ktrail_is_on_(struct ktrail_site *site)
{
	unsigned int sessions = __atomic_load_n(&site->sessions, __ATOMIC_RELAXED);

	return __builtin_expect(sessions != 0, 0) &&
	       (!(sessions & KTRAIL_UNSEEN_) || ktrail_enlist(site));
}

/* The array's size is negative if there are more than KTRAIL_MAX_DETAILS. */
#define KTRAIL_EMIT_(site, type, ...)                                                     \
	do {                                                                              \
		const struct ktrail_detail ktrail_details_[] = { __VA_ARGS__ };           \
                                                                                          \
		(void)sizeof(char[sizeof(ktrail_details_) / sizeof(ktrail_details_[0]) <= \
						  KTRAIL_MAX_DETAILS + 1 ?                \
					  1 :                                             \
					  -1]);                                           \
		ktrail_emit(&(site), type, ktrail_details_);                              \
	} while (0)

#define KTRAIL_EVENT_(type, category, name, ...)                       \
	do {                                                           \
		KTRAIL_SITE_(ktrail_site_, category, name);            \
		if (ktrail_is_on_(&ktrail_site_))                      \
			KTRAIL_EMIT_(ktrail_site_, type, __VA_ARGS__); \
	} while (0)

#define KTRAIL_END_(category, ...) KTRAIL_EVENT_(KTRAIL_TYPE_END, category, "", __VA_ARGS__)

static inline void ktrail_scope_ends_(struct ktrail_site **begun)
{
	if (*begun)
		KTRAIL_EMIT_(**begun, KTRAIL_TYPE_END, KTRAIL_LAST_);
}

#define KTRAIL_SCOPE_(number, ...) KTRAIL_NUMBERED_SCOPE_(number, __VA_ARGS__)
#define KTRAIL_NUMBERED_SCOPE_(number, ...) \
	KTRAIL_NAMED_SCOPE_(ktrail_site_##number, ktrail_scope_##number, __VA_ARGS__)
#define KTRAIL_NAMED_SCOPE_(site, scope, category, name, ...)                            \
	KTRAIL_SITE_(site, category, name);                                              \
	struct ktrail_site *scope __attribute__((cleanup(ktrail_scope_ends_), unused)) = \
		ktrail_is_on_(&site) ? __extension__({                                   \
			KTRAIL_EMIT_(site, KTRAIL_TYPE_BEGIN, __VA_ARGS__);              \
			&site;                                                           \
		}) :                                                                     \
				       NULL

#ifdef __cplusplus
}
#endif

#endif /* KTRAIL_SDK_H */
