// SPDX-License-Identifier: GPL-2.0-only
/* What can keep ktrail from working, and what to do about it. */
#include <errno.h>
#include <linux/capability.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "checks.h"
#include "diag.h"
#include "file.h"
#include "host.h"
#include "modules.h"
#include "perf_ring.h"

static __printf(3, 4) void judge(struct finding *f, enum verdict result, const char *fmt, ...)
{
	va_list args;

	f->verdict = result;
	va_start(args, fmt);
	buf_vprintf(&f->detail, fmt, args);
	va_end(args);
}

static void check_permissions(const struct fs_attempt *attempt, struct finding *f)
{
	if (attempt->load_error == -EPERM && !host_capable(CAP_SYS_MODULE))
		judge(f, VERDICT_FAIL, "only root may load the module %s", attempt->module);
	else if (attempt->mount_error && !host_capable(CAP_SYS_ADMIN))
		judge(f, VERDICT_FAIL, "only root may mount " FS_PATH);
	else if (attempt->open_error == -EACCES)
		judge(f, VERDICT_FAIL, "this user may not use " FS_PATH);
	else
		judge(f, VERDICT_OK, "%s",
		      host_capable(CAP_SYS_ADMIN) ? "running as root" : "running unprivileged");

	if (f->verdict)
		buf_puts(&f->advice, "Run ktrail as root, with sudo.");
}

static void check_lockdown(const struct fs_attempt *attempt, struct finding *f)
{
	static const char *const details[] = {
		[LOCKDOWN_UNKNOWN] = "the kernel reports no level",
		[LOCKDOWN_NONE] = "off",
		[LOCKDOWN_INTEGRITY] = "integrity, which permits tracing",
		[LOCKDOWN_CONFIDENTIALITY] = "confidentiality, which forbids tracing",
	};
	enum lockdown level = host_lockdown();

	judge(f, level == LOCKDOWN_CONFIDENTIALITY ? VERDICT_FAIL : VERDICT_OK, "%s",
	      details[level]);
	if (f->verdict)
		buf_puts(&f->advice,
			 "Reboot with lockdown=integrity on the kernel's command line.");
}

static const struct {
	const char *option;
	const char *needed_for; /* NULL if for everything */
} config_options[] = {
	{ "MODULES", NULL },
	{ "TRACING", NULL },
	{ "KALLSYMS", "function names" },
	{ "FUNCTION_TRACER", "function tracing" },
	{ "DYNAMIC_FTRACE", "function filters" },
	{ "KRETPROBES", "function_graph without fprobe" },
	{ "EVENT_TRACING", "events" },
	{ "PERF_EVENTS", "most events" },
	{ "HIGH_RES_TIMERS", "sampled latency tracers" },
	{ "STACKTRACE", "stack traces" },
};

static void check_config(const struct fs_attempt *attempt, struct finding *f)
{
	char *config = host_config();

	if (!config) {
		judge(f, VERDICT_WARN, "not checked: there is no /boot/config-%s", host_release());
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(config_options); i++) {
		const char *needed_for = config_options[i].needed_for;
		char *line = xasprintf("CONFIG_%s=y", config_options[i].option);

		if (!find_line(config, line))
			judge(f,
			      needed_for && f->verdict != VERDICT_FAIL ? VERDICT_WARN :
									 VERDICT_FAIL,
			      "%s%s (for %s)", f->verdict ? ", " : "the kernel lacks ", line,
			      needed_for ?: "everything");
		free(line);
	}
	free(config);

	if (f->verdict)
		buf_puts(&f->advice, "Boot a kernel that is built with what you need of these.");
	else
		judge(f, VERDICT_OK, "the kernel has every option that ktrail uses");
}

static void advise_headers(struct finding *f)
{
	buf_printf(&f->advice,
		   "Install the kernel's headers (on Debian: apt install linux-headers-%s).",
		   host_release());
}

static void advise_build(struct finding *f, bool in_build_tree)
{
	if (!host_has_headers()) {
		advise_headers(f);
		buf_putc(&f->advice, '\n');
	}
	buf_puts(&f->advice,
		 in_build_tree ? "Run 'make' again in ktrail's source." :
				 "Run 'dkms autoinstall', or 'make install' in ktrail's source.");
}

static void check_headers(const struct fs_attempt *attempt, struct finding *f)
{
	if (host_has_headers()) {
		judge(f, VERDICT_OK, "installed for %s", host_release());
		return;
	}
	judge(f, VERDICT_WARN, "none for %s, so the modules cannot be rebuilt", host_release());
	advise_headers(f);
}

static void check_build(const struct fs_attempt *attempt, struct finding *f)
{
	struct module_file file;
	bool found = module_find(attempt->module, &file);

	if (!attempt->load_error)
		judge(f, VERDICT_OK, "built for %s", host_release());
	else if (!found)
		judge(f, VERDICT_FAIL, "%s.ko is not built for this kernel, %s", attempt->module,
		      host_release());
	else if (!file.release)
		judge(f, VERDICT_FAIL, "%s cannot be read as a module", file.path);
	else if (strcmp(file.release, host_release()))
		judge(f, VERDICT_FAIL, "%s is built for %s, not for this kernel, %s", file.path,
		      file.release, host_release());
	else
		judge(f, VERDICT_OK, "%s", file.path);

	if (f->verdict)
		advise_build(f, file.in_build_tree);
	module_file_free(&file);
}

static void check_signature(const struct fs_attempt *attempt, struct finding *f)
{
	bool demanded = host_demands_signatures();
	int err = attempt->load_error;
	struct module_file file;

	/* Lockdown answers an untrusted module with EPERM, and the module loader with the others. */
	if (err != -EKEYREJECTED && err != -ENOKEY &&
	    !(err == -EPERM && demanded && host_capable(CAP_SYS_MODULE) &&
	      !host_refuses_modules())) {
		judge(f, VERDICT_OK, "the kernel %s signed modules",
		      demanded ? "demands" : "does not demand");
		return;
	}

	module_find(attempt->module, &file);
	if (file.is_signed) {
		judge(f, VERDICT_FAIL, "the kernel does not trust the key that signed %s.ko",
		      attempt->module);
	} else {
		judge(f, VERDICT_FAIL,
		      "%s.ko is not signed, and the kernel demands it (Secure Boot)",
		      attempt->module);
		buf_puts(&f->advice,
			 "Run 'make install' in ktrail's source: DKMS signs the modules.\n");
	}
	buf_puts(
		&f->advice,
		"Enrol the DKMS key for Secure Boot: mokutil --import /var/lib/dkms/mok.pub\n"
		"This needs a reboot: choose \"Enroll MOK\" at the console as the machine starts.");
	module_file_free(&file);
}

static void check_loaded(const struct fs_attempt *attempt, struct finding *f)
{
	if (!attempt->load_error) {
		judge(f, VERDICT_OK, "loaded");
	} else if (host_refuses_modules()) {
		judge(f, VERDICT_FAIL, "the sysctl kernel.modules_disabled forbids loading any");
		buf_puts(&f->advice, "List ktrail's modules in /etc/modules-load.d, and reboot.");
	} else {
		judge(f, VERDICT_FAIL, "cannot load %s: %s", attempt->module,
		      strerror(-attempt->load_error));
		if (host_capable(CAP_SYS_MODULE))
			buf_puts(&f->advice, "If the kernel refused it, 'dmesg' says why.");
	}
}

static void check_filesystem(const struct fs_attempt *attempt, struct finding *f)
{
	int err = attempt->mount_error ?: attempt->open_error;

	if (err)
		judge(f, VERDICT_FAIL, "cannot %s " FS_PATH ": %s",
		      attempt->mount_error ? "mount" : "use", strerror(-err));
	else if (attempt->root < 0)
		judge(f, VERDICT_FAIL, "not mounted, for want of the module");
	else
		judge(f, VERDICT_OK, "mounted at " FS_PATH);
}

static void check_namespace(const struct fs_attempt *attempt, struct finding *f)
{
	if (host_in_initial_pid_namespace()) {
		judge(f, VERDICT_OK, "PIDs here are the kernel's own");
		return;
	}
	judge(f, VERDICT_FAIL, "PIDs in this container are not those that the kernel filters by");
	buf_puts(&f->advice, "Run ktrail on the host, or in a container that shares its PIDs.");
}

/* Ask for what the tracers do: a cycle counter that interrupts. It is never started. */
static void check_pmu(const struct fs_attempt *attempt, struct finding *f)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = INT32_MAX,
		.disabled = true,
	};
	int fd = perf_open(&attr, -1, sched_getcpu());

	if (fd >= 0) {
		close(fd);
		judge(f, VERDICT_OK, "the CPU has a cycle counter to sample by");
	} else if (errno == ENOENT || errno == ENODEV || errno == EOPNOTSUPP) {
		judge(f, VERDICT_WARN, "there is no PMU to sample by, so timers take its place");
		buf_puts(
			&f->advice,
			"A timer cannot see code that has interrupts off: profile and latency name\n"
			"the place where they come on again, and profile refuses --irqs_disabled.\n"
			"In a virtual machine, have the host expose its PMU (QEMU with KVM: -cpu host).");
	} else {
		judge(f, VERDICT_WARN, "not checked: perf_event_open: %s", strerror(errno));
	}
}

static const struct {
	const char *name;
	void (*check)(const struct fs_attempt *attempt, struct finding *f);
} checks[] = {
	{ "permissions", check_permissions },
	{ "lockdown", check_lockdown },
	{ "config", check_config },
	{ "headers", check_headers },
	{ "build", check_build },
	{ "signature", check_signature },
	{ "modules", check_loaded },
	{ "filesystem", check_filesystem },
	{ "namespace", check_namespace },
	{ "pmu", check_pmu },
};

static void deliver(struct finding *f, finding_fn *fn, void *data)
{
	fn(f, data);
	buf_free(&f->detail);
	buf_free(&f->advice);
}

void checks_of_host(const struct fs_attempt *attempt, finding_fn *fn, void *data)
{
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		struct finding f = { .name = checks[i].name };

		checks[i].check(attempt, &f);
		deliver(&f, fn, data);
	}
}

/* Each line is "NAME: ok", "NAME: ok (REMARK)" or "NAME: off: REASON". */
void checks_of_features(int root, finding_fn *fn, void *data)
{
	struct strlist lines = {};

	file_read_list(root, "features", "\n", &lines);
	for (size_t i = 0; i < lines.count; i++) {
		char *state = lines.items[i];
		struct finding f = { .name = strsep(&state, ":") };
		const char *reason, *remark;

		if (!state)
			continue;
		reason = skip_prefix(state, " off: ");
		remark = skip_prefix(state, " ok (");
		if (reason)
			judge(&f, VERDICT_FAIL, "%s", reason);
		else if (remark)
			judge(&f, VERDICT_OK, "%.*s", (int)strlen(remark) - 1, remark);
		deliver(&f, fn, data);
	}
	strlist_free(&lines);
}

static void report_first_failure(struct finding *f, void *data)
{
	int *status = data;

	if (!*status && f->verdict == VERDICT_FAIL)
		*status = fail(STATUS_UNAVAILABLE, "%s: %s%s%s", f->name, buf_str(&f->detail),
			       f->advice.len ? "\n" : "", buf_str(&f->advice));
}

int checks_explain(const struct fs_attempt *attempt)
{
	int status = STATUS_OK;

	checks_of_host(attempt, report_first_failure, &status);
	return STATUS_UNAVAILABLE;
}

struct requirement {
	const char *name;
	int status;
};

static void report_if_required(struct finding *f, void *data)
{
	struct requirement *required = data;

	if (!strcmp(f->name, required->name))
		report_first_failure(f, &required->status);
}

int checks_require(int root, const char *name)
{
	const struct fs_attempt attempt = { .root = root, .module = CORE_MODULE };
	struct requirement required = { .name = name };

	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		struct finding f = { .name = name };

		if (strcmp(checks[i].name, name))
			continue;
		checks[i].check(&attempt, &f);
		deliver(&f, report_first_failure, &required.status);
		return required.status;
	}
	checks_of_features(root, report_if_required, &required);
	return required.status;
}
