// SPDX-License-Identifier: GPL-2.0-only
/*
 * From each CPU's trace to steps, through OpenCSD.
 *
 * A CPU is a lane, which is decoded a little at a time until it has a span: the
 * steps between two timestamps. The lane whose span starts first goes next. So
 * memory does not depend on the length of the trace.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "flow.h"
#include "lib/diag.h"
#include "opencsd.h"

#define FEED_BYTES 512
#define MAX_SPAN 65536
#define CONFIGR_TS (1 << 11)
#define CONFIGR_VMIDOPT (1 << 15)

struct lane {
	struct capture *capture;
	const struct unit *unit;
	dcd_tree_handle_t tree;
	FILE *trace;
	FILE *index;
	struct piece piece; /* what is left of it */
	bool ended;

	pid_t tid;
	bool resuming; /* which is told once the thread is known */
	uint64_t now; /* where the decoder is */
	const struct code_map *map; /* the last that was found, while tid and now last */

	struct buf steps;
	size_t first; /* the span starts at this step */
	size_t scanned; /* and has no timestamp before this one */
	uint64_t time; /* at its start */
};

const char *flow_gap_name(unsigned int gap)
{
	return gap == GAP_OVERFLOW ? "overflow" : gap == GAP_CORRUPT ? "corrupt" : gap_names[gap];
}

static const struct code_map *find_map(struct lane *lane, uint64_t address)
{
	if (!lane->map || address < lane->map->start || address >= lane->map->end)
		lane->map = capture_map(lane->capture, lane->tid, lane->now, address);
	return lane->map;
}

static uint32_t read_code(const void *context, ocsd_vaddr_t address, ocsd_mem_space_acc_t space,
			  uint32_t size, uint8_t *code)
{
	struct lane *lane = (struct lane *)context;
	const struct code_map *map = find_map(lane, address);

	return map ? capture_read(lane->capture, map, address, code, size) : 0;
}

static size_t nr_steps(const struct lane *lane)
{
	return lane->steps.len / sizeof(struct step);
}

static struct step *step_at(const struct lane *lane, size_t index)
{
	return (struct step *)lane->steps.data + index;
}

static struct step *add_step(struct lane *lane, enum step_kind kind, uint64_t address)
{
	struct step *step = (struct step *)buf_reserve(&lane->steps, sizeof(*step));

	lane->steps.len += sizeof(*step);
	*step = (struct step){
		.start = address,
		.map = address ? find_map(lane, address) : NULL,
		.tid = lane->tid,
		.cpu = lane->unit->cpu,
		.kind = kind,
	};
	return step;
}

static void add_range(struct lane *lane, const ocsd_generic_trace_elem *element)
{
	enum step_kind kind = STEP_RUN;
	struct step *step;

	if (element->last_instr_exec && element->last_i_subtype == OCSD_S_INSTR_BR_LINK)
		kind = STEP_CALL;
	else if (element->last_instr_exec && element->last_i_subtype != OCSD_S_INSTR_NONE)
		kind = STEP_RETURN;
	step = add_step(lane, kind, element->st_addr);
	step->end = element->en_addr;
	step->instructions = element->num_instr_range;
}

/* The piece of trace that holds it ties the counter to the instance's clock. */
static void add_timestamp(struct lane *lane, uint64_t counter)
{
	const struct kt_trbe_chunk *anchor = &lane->piece.chunk;
	__int128 ago = (int64_t)(anchor->counter - counter);

	ago = ago * (int64_t)NSEC_PER_SEC / (lane->unit->regs[CNTFRQ] ?: NSEC_PER_SEC);
	lane->now = ago > anchor->time ? 0 : anchor->time - ago;
	lane->map = NULL;
	add_step(lane, STEP_TIMESTAMP, 0)->time = lane->now;
}

static void set_context(struct lane *lane, const ocsd_pe_context *context)
{
	bool in_vmid = lane->unit->regs[TRCCONFIGR] & CONFIGR_VMIDOPT;

	if (in_vmid ? context->vmid_valid : context->ctxt_id_valid)
		lane->tid = (in_vmid ? context->vmid : context->context_id) & INT32_MAX;
	lane->map = NULL;
}

static ocsd_datapath_resp_t take_element(const void *context, ocsd_trc_index_t index, uint8_t id,
					 const ocsd_generic_trace_elem *element)
{
	struct lane *lane = (struct lane *)context;

	if (lane->resuming && (element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE ||
			       element->elem_type == OCSD_GEN_TRC_ELEM_EXCEPTION)) {
		add_step(lane, STEP_RESUME, 0);
		lane->resuming = false;
	}
	switch (element->elem_type) {
	case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
		add_range(lane, element);
		break;
	case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
		set_context(lane, &element->context);
		break;
	case OCSD_GEN_TRC_ELEM_TIMESTAMP:
		add_timestamp(lane, element->timestamp);
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION:
		add_step(lane, STEP_EXCEPTION, element->excep_ret_addr ? element->en_addr : 0)
			->number = element->exception_number;
		break;
	case OCSD_GEN_TRC_ELEM_EVENT:
		add_step(lane, STEP_TRIGGER, 0);
		break;
	case OCSD_GEN_TRC_ELEM_TRACE_ON:
		lane->resuming = true;
		break;
	case OCSD_GEN_TRC_ELEM_ADDR_NACC:
		add_step(lane, STEP_NO_CODE, element->st_addr);
		break;
	case OCSD_GEN_TRC_ELEM_NO_SYNC:
		if (element->unsync_eot_info == UNSYNC_OVERFLOW)
			add_step(lane, STEP_GAP, 0)->number = GAP_OVERFLOW;
		else if (element->unsync_eot_info == UNSYNC_BAD_PACKET)
			add_step(lane, STEP_GAP, 0)->number = GAP_CORRUPT;
		break;
	default:
		break;
	}
	return OCSD_RESP_CONT;
}

static void operate(struct lane *lane, ocsd_datapath_op_t op)
{
	opencsd.dt_process_data(lane->tree, op, 0, 0, NULL, NULL);
}

static const struct lane *volatile in_opencsd;

/* OpenCSD 1.3.3 follows a stale pointer if it is told of a misprediction when it has no branch. */
static void on_fault(int number)
{
	const struct lane *lane = in_opencsd;

	if (lane)
		_exit(fail(
			STATUS_FAILED,
			"%s/cpu%u.bin has damage that OpenCSD cannot get past, soon after byte %llu",
			lane->capture->path, lane->unit->cpu,
			(unsigned long long)lane->piece.offset));
	signal(number, SIG_DFL);
	raise(number);
}

static void decode_bytes(struct lane *lane, const uint8_t *data, uint32_t size)
{
	while (size) {
		uint32_t used = 0;
		ocsd_datapath_resp_t response = opencsd.dt_process_data(
			lane->tree, OCSD_OP_DATA, lane->piece.offset, size, data, &used);

		if (OCSD_DATA_RESP_IS_FATAL(response) || !used) {
			operate(lane, OCSD_OP_RESET);
			add_step(lane, STEP_GAP, 0)->number = GAP_CORRUPT;
		}
		used = used ? MIN(used, size) : 1;
		data += used;
		size -= used;
	}
}

static int damaged(const struct lane *lane, const char *suffix, const char *how)
{
	return fail(STATUS_FAILED, "%s/cpu%u.%s %s", lane->capture->path, lane->unit->cpu, suffix,
		    how);
}

static int next_piece(struct lane *lane)
{
	struct piece *piece = &lane->piece;
	char line[128];

	if (!fgets(line, sizeof(line), lane->index)) {
		operate(lane, OCSD_OP_EOT);
		lane->ended = true;
		return ferror(lane->index) ? damaged(lane, "index", "cannot be read") : STATUS_OK;
	}
	line[strcspn(line, "\r\n")] = '\0';
	if (!piece_parse(piece, line) || fseeko(lane->trace, piece->offset, SEEK_SET))
		return damaged(lane, "index", "has a line that is not valid");

	if (piece->chunk.gap) {
		operate(lane, OCSD_OP_RESET);
		add_step(lane, STEP_GAP, 0)->number = piece->chunk.gap;
	} else if (!(lane->unit->regs[TRCCONFIGR] & CONFIGR_TS)) {
		lane->now = piece->chunk.time;
		lane->map = NULL;
	}
	return STATUS_OK;
}

static int feed(struct lane *lane)
{
	uint32_t size = MIN(lane->piece.chunk.size, FEED_BYTES);
	uint8_t data[FEED_BYTES];

	if (!size)
		return next_piece(lane);
	if (fread(data, 1, size, lane->trace) != size)
		return damaged(lane, "bin", "is shorter than its index says");
	in_opencsd = lane;
	decode_bytes(lane, data, size);
	in_opencsd = NULL;
	lane->piece.offset += size;
	lane->piece.chunk.size -= size;
	return STATUS_OK;
}

/* Decode until the span is whole. It then ends before the step numbered lane->scanned. */
static int fill(struct lane *lane)
{
	int status = STATUS_OK;

	while (!status) {
		while (lane->scanned < nr_steps(lane) &&
		       step_at(lane, lane->scanned)->kind != STEP_TIMESTAMP)
			lane->scanned++;
		if (lane->scanned < nr_steps(lane) || lane->ended ||
		    lane->scanned - lane->first >= MAX_SPAN)
			break;
		if (lane->first) {
			lane->steps.len -= lane->first * sizeof(struct step);
			memmove(lane->steps.data, step_at(lane, lane->first), lane->steps.len);
			lane->scanned -= lane->first;
			lane->first = 0;
		}
		status = feed(lane);
	}
	return status;
}

/* Give each step its times. Where a timestamp is lacking, an instruction takes a nanosecond. */
static void finish_span(struct lane *lane, struct flow_totals *totals)
{
	struct step *first = step_at(lane, lane->first), *end = step_at(lane, lane->scanned);
	bool stamped = lane->scanned < nr_steps(lane);
	uint64_t instructions = 0, done = 0, start, length;
	double pace;

	for (const struct step *step = first; step < end; step++) {
		instructions += step->instructions;
		totals->no_code += step->kind == STEP_NO_CODE;
		if (step->kind == STEP_GAP)
			totals->gaps[step->number]++;
	}
	totals->instructions += instructions;

	start = lane->time;
	if (!start) {
		start = stamped ? end->time : lane->piece.chunk.time;
		start -= MIN(start, instructions);
	}
	length = !stamped ? instructions : end->time > start ? end->time - start : 0;
	pace = instructions ? (double)length / instructions : 0;
	for (struct step *step = first; step < end; step++) {
		step->time = start + (uint64_t)(done * pace);
		done += step->instructions;
		step->end_time = start + (uint64_t)(done * pace);
	}
	lane->time = start + length;
	lane->scanned += stamped;
}

static FILE *open_part(const struct lane *lane, const char *suffix)
{
	char *path = xasprintf("%s/cpu%u.%s", lane->capture->path, lane->unit->cpu, suffix);
	FILE *file = fopen(path, "re");

	if (!file)
		fail_errno(errno, "cannot open %s", path);
	free(path);
	return file;
}

static int lane_open(struct lane *lane)
{
	const uint32_t *regs = lane->unit->regs;
	const ocsd_ete_cfg config = {
		.reg_idr0 = regs[TRCIDR0],
		.reg_idr1 = regs[TRCIDR1],
		.reg_idr2 = regs[TRCIDR2],
		.reg_idr8 = regs[TRCIDR8],
		.reg_devarch = regs[TRCDEVARCH],
		.reg_configr = regs[TRCCONFIGR],
		.reg_traceidr = regs[TRCTRACEIDR],
		.arch_ver = ARCH_AA64,
		.core_prof = profile_CortexA,
	};
	unsigned char id;

	lane->trace = open_part(lane, "bin");
	lane->index = lane->trace ? open_part(lane, "index") : NULL;
	if (!lane->index)
		return STATUS_FAILED;

	signal(SIGSEGV, on_fault);
	lane->tree = opencsd.create_dcd_tree(OCSD_TRC_SRC_SINGLE, 0);
	if (!lane->tree ||
	    opencsd.dt_create_decoder(lane->tree, OCSD_BUILTIN_DCD_ETE,
				      OCSD_CREATE_FLG_FULL_DECODER, &config, &id) ||
	    opencsd.dt_add_callback_mem_acc(lane->tree, 0, UINT64_MAX, OCSD_MEM_SPACE_ANY,
					    read_code, lane) ||
	    opencsd.dt_set_gen_elem_outfn(lane->tree, take_element, lane))
		return fail(STATUS_FAILED, "OpenCSD does not take the registers of CPU %u",
			    lane->unit->cpu);
	return STATUS_OK;
}

static void lane_close(struct lane *lane)
{
	if (lane->tree)
		opencsd.destroy_dcd_tree(lane->tree);
	if (lane->trace)
		fclose(lane->trace);
	if (lane->index)
		fclose(lane->index);
	buf_free(&lane->steps);
}

static struct lane *earliest(struct lane *lanes, size_t count)
{
	struct lane *best = NULL;

	for (struct lane *lane = lanes; lane < lanes + count; lane++) {
		if ((!lane->ended || lane->first < nr_steps(lane)) &&
		    (!best || lane->time < best->time))
			best = lane;
	}
	return best;
}

int flow_decode(struct capture *capture, struct flow_totals *totals,
		bool (*take)(void *context, const struct step *steps, size_t count), void *context)
{
	size_t count = capture->manifest.nr_units;
	struct lane *lanes = xzalloc(count + 1, sizeof(*lanes)), *lane;
	int status = opencsd_load();
	bool wanted = true;

	for (size_t i = 0; !status && i < count; i++) {
		lanes[i] = (struct lane){ .capture = capture, .unit = &capture->manifest.units[i] };
		buf_reserve(&lanes[i].steps, 0);
		status = lane_open(&lanes[i]);
	}
	while (!status && wanted && (lane = earliest(lanes, count))) {
		size_t length;

		status = fill(lane);
		length = lane->scanned - lane->first;
		finish_span(lane, totals);
		wanted = take(context, step_at(lane, lane->first), length);
		lane->first = lane->scanned;
	}
	for (size_t i = 0; i < count; i++)
		lane_close(&lanes[i]);
	free(lanes);
	return status;
}
