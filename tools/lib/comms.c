// SPDX-License-Identifier: GPL-2.0-only
/* The names of traced tasks, from saved_cmdlines. */
#include <stdlib.h>
#include <string.h>

#include "comms.h"
#include "file.h"

#define NR_SLOTS 32768
/* The kernel may have written each of a name's 15 bytes as \xNN. */
#define COMM_SIZE 64

struct comms {
	int root;
	bool fresh;
	struct comm {
		int pid;
		char name[COMM_SIZE];
	} slots[NR_SLOTS];
};

struct comms *comms_new(int root)
{
	struct comms *comms = xzalloc(1, sizeof(*comms));

	comms->root = root;
	return comms;
}

void comms_free(struct comms *comms)
{
	free(comms);
}

void comms_expire(struct comms *comms)
{
	comms->fresh = false;
}

static struct comm *slot_of(struct comms *comms, int pid)
{
	return &comms->slots[(unsigned int)pid % NR_SLOTS];
}

/* Names that the kernel has since forgotten stay. */
static void refresh(struct comms *comms)
{
	char *text = file_read(comms->root, "saved_cmdlines");

	for (char *rest = text; rest;) {
		char *name = strsep(&rest, "\n");
		int pid = strtol(name, &name, 10);
		struct comm *slot = slot_of(comms, pid);

		if (pid <= 0 || *name != ' ')
			continue;
		slot->pid = pid;
		strncpy(slot->name, name + 1, COMM_SIZE - 1);
	}
	free(text);
	comms->fresh = true;
}

const char *comms_find(struct comms *comms, int pid)
{
	const struct comm *slot = slot_of(comms, pid);

	if (!pid)
		return "<idle>";
	if (!comms->fresh)
		refresh(comms);
	return slot->pid == pid ? slot->name : "<...>";
}
