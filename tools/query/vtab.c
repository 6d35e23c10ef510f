// SPDX-License-Identifier: GPL-2.0-only
/*
 * A trace's tables as SQLite's virtual tables.
 *
 * SQLite never indexes such a table by itself, and its sorter costs ten times a scan.
 * So the tables take on equalities, ranges of time and of id, GROUP BY and ORDER BY.
 */
#include <stdlib.h>

#include "database.h"
#include "index.h"

#define MAX_ORDER_COLUMNS 4
#define SORTER_COST 10
#define PREFETCH_DISTANCE 32
#define MAX_PREFETCHES 4

/* A plan is a string of steps. Each is one of these, and then 'A' plus a column's number. */
enum step {
	STEP_EQUAL = '=',
	STEP_ABOVE = '>', /* or equal: SQLite checks again */
	STEP_BELOW = '<',
	STEP_ORDER = '^',
	STEP_READ = '.',
};

/* A plan's number */
enum {
	PLAN_FORWARDS,
	PLAN_BACKWARDS,
	PLAN_ONE_ROW, /* its one step gives an id */
};

struct vtab {
	sqlite3_vtab base;
	struct database *db;
	struct table *table;
};

struct cursor {
	sqlite3_vtab_cursor base;
	const struct trace *trace;
	const struct table *table;
	const struct column *columns;
	const uint32_t *rows;
	uint32_t *owned;
	uint32_t row, position, left;
	int32_t step;
	size_t nr_prefetches;
	struct {
		const char *data;
		size_t width;
	} prefetches[MAX_PREFETCHES];
};

static const char *sql_type(const struct column *column)
{
	if (column->type == COLUMN_ARG)
		return column->offset == FORM_INT  ? "INTEGER" :
		       column->offset == FORM_REAL ? "REAL" :
						     "TEXT";
	return column->type == COLUMN_TEXT ? "TEXT" :
	       column->type == COLUMN_REAL ? "REAL" :
					     "INTEGER";
}

static int vtab_connect(sqlite3 *sql, void *data, int argc, const char *const *argv,
			sqlite3_vtab **out, char **error)
{
	const struct table_type *type = table_types;
	struct database *db = data;
	struct buf schema = {};
	struct vtab *vtab;
	int err;

	while (strcmp(type->name, argv[0]))
		type++;
	buf_puts(&schema, "CREATE TABLE x(");
	for (size_t i = 0; i < type->nr_columns && type->columns[i].name; i++)
		buf_printf(&schema, "%s\"%s\" %s", i ? ", " : "", type->columns[i].name,
			   sql_type(&type->columns[i]));
	buf_putc(&schema, ')');
	err = sqlite3_declare_vtab(sql, buf_str(&schema));
	buf_free(&schema);
	if (err)
		return err;

	vtab = xzalloc(1, sizeof(*vtab));
	vtab->db = db;
	vtab->table = trace_table(db->trace, type);
	*out = &vtab->base;
	return SQLITE_OK;
}

static int vtab_disconnect(sqlite3_vtab *vtab)
{
	free(vtab);
	return SQLITE_OK;
}

struct planner {
	sqlite3_index_info *info;
	const struct column *columns;
	struct buf steps;
	int nr_arguments;
	bool is_inner; /* it takes a value from another table's row */
	double rows;
};

static void add_step(struct planner *planner, enum step step, int column)
{
	buf_putc(&planner->steps, step);
	buf_putc(&planner->steps, 'A' + column);
}

static enum step step_of(int op)
{
	switch (op) {
	case SQLITE_INDEX_CONSTRAINT_EQ:
		return STEP_EQUAL;
	case SQLITE_INDEX_CONSTRAINT_GT:
	case SQLITE_INDEX_CONSTRAINT_GE:
		return STEP_ABOVE;
	case SQLITE_INDEX_CONSTRAINT_LT:
	case SQLITE_INDEX_CONSTRAINT_LE:
		return STEP_BELOW;
	default:
		return STEP_READ;
	}
}

/* Take on the first constraint of this kind on the column, if there is one. */
static bool take_constraint(struct planner *planner, int column, enum step step)
{
	bool text = planner->columns[column].type == COLUMN_TEXT;
	sqlite3_index_info *info = planner->info;

	for (int i = 0; i < info->nConstraint; i++) {
		const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
		sqlite3_value *literal;

		if (!constraint->usable || constraint->iColumn != column ||
		    step_of(constraint->op) != step ||
		    (text && sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY")))
			continue;
		info->aConstraintUsage[i].argvIndex = ++planner->nr_arguments;
		info->aConstraintUsage[i].omit = step == STEP_EQUAL && !text;
		planner->is_inner |= sqlite3_vtab_rhs_value(info, i, &literal) != SQLITE_OK;
		add_step(planner, step, column);
		return true;
	}
	return false;
}

/* A guess at how many values a column has. */
static double variety(const struct column *column)
{
	switch (column->type) {
	case COLUMN_FILE:
		return 1.5;
	case COLUMN_U16:
		return 8;
	case COLUMN_TEXT:
	case COLUMN_I32:
		return 20;
	default:
		return 1000;
	}
}

static void plan_search(struct planner *planner, int nr_columns)
{
	const struct column *columns = planner->columns;

	for (int i = 0; i < nr_columns; i++) {
		if (columns[i].type == COLUMN_ROW && take_constraint(planner, i, STEP_EQUAL)) {
			planner->info->idxFlags = SQLITE_INDEX_SCAN_UNIQUE;
			planner->info->idxNum = PLAN_ONE_ROW;
			planner->rows = 1;
			return;
		}
	}
	for (int i = 0; i < nr_columns && planner->nr_arguments < MAX_INDEX_COLUMNS - 1; i++) {
		if (column_has_keys(&columns[i]) && take_constraint(planner, i, STEP_EQUAL))
			planner->rows = 2 + planner->rows / variety(&columns[i]);
	}
	for (int i = 0; i < nr_columns; i++) {
		int taken;

		if (columns[i].type != COLUMN_ROW && strcmp(columns[i].name ?: "", "ts"))
			continue;
		taken = take_constraint(planner, i, STEP_ABOVE);
		taken += take_constraint(planner, i, STEP_BELOW);
		planner->rows = 1 + planner->rows / (1 << 2 * taken);
		if (taken)
			return;
	}
}

static void plan_order(struct planner *planner)
{
	sqlite3_index_info *info = planner->info;

	if (!info->nOrderBy || info->nOrderBy > MAX_ORDER_COLUMNS)
		return;
	for (int i = 0; i < info->nOrderBy; i++) {
		int column = info->aOrderBy[i].iColumn;

		if (column < 0 || !column_has_keys(&planner->columns[column]) ||
		    info->aOrderBy[i].desc != info->aOrderBy[0].desc)
			return;
	}
	/* Each sort keeps the order of ties, so the last column comes first. */
	for (int i = info->nOrderBy; i--;)
		add_step(planner, STEP_ORDER, info->aOrderBy[i].iColumn);
	info->idxNum = info->aOrderBy[0].desc ? PLAN_BACKWARDS : PLAN_FORWARDS;
	info->orderByConsumed = true;
}

static int vtab_plan(sqlite3_vtab *base, sqlite3_index_info *info)
{
	struct vtab *vtab = (struct vtab *)base;
	const struct table_type *type = vtab->table->type;
	struct planner planner = { info, type->columns, .rows = type->typical_rows };

	vtab->db->wanted |= type->layer;
	plan_search(&planner, type->nr_columns);
	if (info->idxNum != PLAN_ONE_ROW) {
		plan_order(&planner);
		for (size_t i = 0; i < type->nr_columns; i++) {
			if (info->colUsed >> i & 1 && column_width(&type->columns[i]))
				add_step(&planner, STEP_READ, i);
		}
	}
	info->estimatedRows = planner.rows;
	info->estimatedCost = planner.rows + 2;
	/* An inner loop's order is of no use, but SQLite does not charge for the sort that follows. */
	if (info->orderByConsumed && planner.is_inner)
		info->estimatedCost *= SORTER_COST;
	info->idxStr = must_have(sqlite3_mprintf("%s", buf_str(&planner.steps)));
	info->needToFreeIdxStr = true;
	buf_free(&planner.steps);
	return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **out)
{
	struct cursor *cursor = xzalloc(1, sizeof(*cursor));
	struct vtab *vtab = (struct vtab *)base;

	cursor->trace = vtab->db->trace;
	cursor->table = vtab->table;
	cursor->columns = vtab->table->type->columns;
	*out = &cursor->base;
	return SQLITE_OK;
}

static int cursor_close(sqlite3_vtab_cursor *base)
{
	struct cursor *cursor = (struct cursor *)base;

	free(cursor->owned);
	free(cursor);
	return SQLITE_OK;
}

/* Apply a constraint on text. Returns false if no row can meet it. */
static bool bound_text(struct bounds *bounds, const struct dict *strings, sqlite3_value *value)
{
	const unsigned char *text = sqlite3_value_text(value);
	uint32_t id = text ? dict_find(strings, text, sqlite3_value_bytes(value)) : NONE;

	bounds->low = bounds->high = id + 1ULL;
	return id != NONE;
}

/* The same for numbers, which SQL puts before all text. */
static bool bound_number(struct bounds *bounds, enum step step, sqlite3_value *value)
{
	int type = sqlite3_value_type(value);
	int64_t number;
	uint64_t key;

	if (type == SQLITE_TEXT)
		type = sqlite3_value_numeric_type(value);
	if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
		return type != SQLITE_NULL && step == STEP_BELOW;

	/* This saturates, and rounds towards zero, which keeps every integer that a range holds. */
	number = sqlite3_value_int64(value);
	key = number_key(bounds->column, number);
	if (step != STEP_BELOW)
		bounds->low = key;
	if (step != STEP_ABOVE)
		bounds->high = key;
	if (step != STEP_EQUAL)
		return true;
	if (type == SQLITE_FLOAT && (sqlite3_value_double(value) != number || number == INT64_MAX))
		return false;
	return key || bounds->column->type == COLUMN_I64;
}

static int compare_strings(const void *a, const void *b, void *strings)
{
	size_t a_len, b_len;
	const char *a_text = dict_key(strings, *(const uint32_t *)a, &a_len);
	const char *b_text = dict_key(strings, *(const uint32_t *)b, &b_len);

	return memcmp(a_text, b_text, a_len < b_len ? a_len : b_len) ?:
		       (a_len > b_len) - (a_len < b_len);
}

static const uint32_t *string_ranks(struct database *db)
{
	struct dict *strings = &db->trace->strings;
	uint32_t *order;

	if (db->ranks)
		return db->ranks;
	order = xzalloc(strings->count, sizeof(*order));
	db->ranks = xzalloc(strings->count, sizeof(*db->ranks));
	for (uint32_t i = 0; i < strings->count; i++)
		order[i] = i;
	qsort_r(order, strings->count, sizeof(*order), compare_strings, strings);
	for (uint32_t i = 0; i < strings->count; i++)
		db->ranks[order[i]] = i;
	free(order);
	return db->ranks;
}

/*
 * Follow the plan's steps of order. @by is the column that the selection is in order of
 * already, or NULL for that of the rows: the next row in time is found without a sort.
 */
static const char *order_rows(struct cursor *cursor, struct selection *found, const char *steps,
			      const struct column *by)
{
	struct vtab *vtab = (struct vtab *)cursor->base.pVtab;

	for (; *steps == STEP_ORDER; steps += 2) {
		const struct column *column = &cursor->columns[steps[1] - 'A'];

		if (column == by || (!by && column_is_sorted(vtab->table, column)))
			continue;
		selection_sort(found, &cursor->owned, vtab->table, column,
			       column->type == COLUMN_TEXT ? string_ranks(vtab->db) : NULL);
		by = column;
	}
	return steps;
}

static void cursor_load(struct cursor *cursor)
{
	uint32_t ahead;

	if (!cursor->rows) {
		cursor->row = cursor->position;
		return;
	}
	cursor->row = cursor->rows[cursor->position];
	if (cursor->left <= PREFETCH_DISTANCE)
		return;
	ahead = cursor->rows[cursor->position + cursor->step * PREFETCH_DISTANCE];
	for (size_t i = 0; i < cursor->nr_prefetches; i++)
		__builtin_prefetch(cursor->prefetches[i].data +
				   ahead * cursor->prefetches[i].width);
}

static void cursor_search(struct cursor *cursor, bool backwards, const char *steps, int argc,
			  sqlite3_value **argv)
{
	struct vtab *vtab = (struct vtab *)cursor->base.pVtab;
	struct bounds bounds[MAX_INDEX_COLUMNS];
	const struct column *range = NULL;
	struct selection found;
	size_t count = 0;

	cursor->left = 0;
	for (int i = 0; i < argc; i++, steps += 2) {
		const struct column *column = &cursor->columns[steps[1] - 'A'];

		if (!range)
			bounds[count++] = (struct bounds){ column, 0, UINT64_MAX };
		if (*steps != STEP_EQUAL)
			range = column;
		if (column->type == COLUMN_TEXT ?
			    !bound_text(&bounds[count - 1], &cursor->trace->strings, argv[i]) :
			    !bound_number(&bounds[count - 1], *steps, argv[i]))
			return;
	}
	found = index_find(vtab->table, bounds, count);
	if (found.begin == found.end)
		return;
	steps = order_rows(cursor, &found, steps, range);

	for (count = 0; *steps && count < MAX_PREFETCHES; steps += 2, count++) {
		const struct column *column = &cursor->columns[steps[1] - 'A'];

		cursor->prefetches[count].data = column_data(cursor->table, column);
		cursor->prefetches[count].width = column_width(column);
	}
	cursor->nr_prefetches = count;
	cursor->rows = found.rows;
	cursor->left = found.end - found.begin;
	cursor->step = backwards ? -1 : 1;
	cursor->position = backwards ? found.end - 1 : found.begin;
	cursor_load(cursor);
}

static int cursor_start(sqlite3_vtab_cursor *base, int plan, const char *steps, int argc,
			sqlite3_value **argv)
{
	struct cursor *cursor = (struct cursor *)base;

	/* A join may ask this for each of millions of rows. */
	if (plan == PLAN_ONE_ROW && sqlite3_value_type(argv[0]) == SQLITE_INTEGER) {
		uint64_t row = sqlite3_value_int64(argv[0]);

		cursor->row = row;
		cursor->left = row < cursor->table->count;
	} else {
		cursor_search(cursor, plan == PLAN_BACKWARDS, steps, argc, argv);
	}
	return SQLITE_OK;
}

static int cursor_next(sqlite3_vtab_cursor *base)
{
	struct cursor *cursor = (struct cursor *)base;

	cursor->position += cursor->step;
	if (--cursor->left)
		cursor_load(cursor);
	return SQLITE_OK;
}

static int cursor_at_end(sqlite3_vtab_cursor *base)
{
	return !((struct cursor *)base)->left;
}

#define CELL(type) (((const type *)column_data(cursor->table, column))[cursor->row])

/* The result is NULL unless it is set. */
static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int number)
{
	const struct cursor *cursor = (struct cursor *)base;
	const struct column *column = &cursor->columns[number];

	switch (column->type) {
	case COLUMN_TIME:
		if (CELL(int64_t) != NO_TIME)
			sqlite3_result_int64(context, CELL(int64_t));
		break;
	case COLUMN_I64:
		sqlite3_result_int64(context, CELL(int64_t));
		break;
	case COLUMN_I32:
		sqlite3_result_int64(context, CELL(int32_t));
		break;
	case COLUMN_U32:
		if (CELL(uint32_t) != NONE)
			sqlite3_result_int64(context, CELL(uint32_t));
		break;
	case COLUMN_U16:
		if (CELL(uint16_t) != NONE16)
			sqlite3_result_int64(context, CELL(uint16_t));
		break;
	case COLUMN_TEXT:
		result_string(context, cursor->trace, CELL(uint32_t));
		break;
	case COLUMN_REAL:
		sqlite3_result_double(context, CELL(double));
		break;
	case COLUMN_ROW:
		sqlite3_result_int64(context, cursor->row);
		break;
	case COLUMN_FILE:
		sqlite3_result_int64(context, table_file_of(cursor->table, cursor->row));
		break;
	case COLUMN_ARG:
		result_arg(context, cursor->trace, cursor->row, column->offset);
		break;
	case COLUMN_NULL:
		break;
	}
	return SQLITE_OK;
}

static int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
	*rowid = ((struct cursor *)base)->row;
	return SQLITE_OK;
}

/* Without xCreate, each module is a table of the same name. */
static const sqlite3_module module = {
	.xConnect = vtab_connect,
	.xDisconnect = vtab_disconnect,
	.xBestIndex = vtab_plan,
	.xOpen = cursor_open,
	.xClose = cursor_close,
	.xFilter = cursor_start,
	.xNext = cursor_next,
	.xEof = cursor_at_end,
	.xColumn = cursor_column,
	.xRowid = cursor_rowid,
};

int vtabs_register(struct database *db)
{
	int err = 0;

	for (const struct table_type *type = table_types; type->name && !err; type++)
		err = sqlite3_create_module(db->sql, type->name, &module, db);
	return err;
}
