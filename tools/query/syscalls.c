// SPDX-License-Identifier: GPL-2.0-only
/* The names of system calls, from the headers of the machine that this is built for. */
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "timeline.h"

const char *syscall_name(uint64_t number)
{
	static const char *const names[] = {
#include "query/syscalls.gen.h"
	};

	return number < ARRAY_SIZE(names) ? names[number] : NULL;
}

bool is_this_machine(const char *machine)
{
	struct utsname own;

	return sizeof(long) == 8 && !uname(&own) && !strcmp(machine, own.machine);
}
