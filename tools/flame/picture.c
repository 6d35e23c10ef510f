// SPDX-License-Identifier: GPL-2.0-only
/*
 * Flame graphs as SVG, alone or in a page. Each box is a nested <svg> whose
 * place is a percentage, so the graph takes any width and a box clips its own
 * label. It is complete without flame.js, which adds zoom and search.
 */
#include <math.h>
#include <stdlib.h>

#include "layout.h"
#include "lib/escape.h"

#define ROW_HEIGHT 17
#define TOP_MARGIN 72
#define BOTTOM_MARGIN 30
/* Percentages of the width, below which a box has no label, and is not drawn before a zoom. */
#define MIN_LABELLED 1.5
#define MIN_SHOWN 0.02
#define MAX_NAME 2048

static const char flame_style[] = {
#embed "flame.css" suffix(, 0)
};

static const char flame_script[] = {
#embed "flame.js" suffix(, 0)
};

struct picture {
	const struct flame *flame;
	struct layout layout;
	bool backwards; /* flame->before is the later of the two */
	double most_change;
};

void escape_markup(struct buf *out, const char *text, size_t len)
{
	struct buf safe = {};

	escape_text(&safe, text, len);
	for (const char *c = buf_str(&safe); *c; c++) {
		if (strchr("&<>\"'", *c)) {
			buf_printf(out, "&#%d;", *c);
		} else if (skip_prefix(c, "\xef\xbf\xbf") || skip_prefix(c, "\xef\xbf\xbe")) {
			/* XML forbids U+FFFF and U+FFFE. */
			buf_printf(out, "\\xef\\xbf\\x%02x", (unsigned char)c[2]);
			c += 2;
		} else {
			buf_putc(out, *c);
		}
	}
	buf_free(&safe);
}

static void print_string(struct buf *out, const char *str)
{
	escape_markup(out, str, strlen(str));
}

static struct name name_of(const struct picture *picture, const struct box *box)
{
	if (!box->depth)
		return (struct name){ "all", strlen("all"), NAME_LABEL };
	return stacks_get_name(picture->flame->stacks, box->name);
}

static void print_name(struct buf *out, struct name name)
{
	escape_markup(out, name.text, MIN(name.len, MAX_NAME));
	if (name.len > MAX_NAME)
		buf_puts(out, "...");
}

static double percent(const struct picture *picture, uint64_t value)
{
	return stacks_percent(picture->flame->stacks, picture->flame->measure, value);
}

static double percent_before(const struct picture *picture, const struct box *box)
{
	return stacks_percent(picture->flame->stacks, picture->flame->before, box->before);
}

/* In points of percentage, from the earlier profile to the later. */
static double change(const struct picture *picture, const struct box *box)
{
	double share = percent(picture, box->value), other = percent_before(picture, box);

	return picture->backwards ? other - share : share - other;
}

/* The colour that is @part of the way from @from to @to. */
static uint32_t blend(uint32_t from, uint32_t to, double part)
{
	uint32_t colour = 0;

	for (int shift = 0; shift < 24; shift += 8) {
		int low = from >> shift & 0xff, high = to >> shift & 0xff;

		colour |= (uint32_t)(low + (high - low) * part) << shift;
	}
	return colour;
}

/* A name has the same colour in every graph. */
static uint32_t colour_of(const struct picture *picture, const struct box *box)
{
	static const uint32_t ranges[][2] = {
		[NAME_PLAIN] = { 0xf4805a, 0xfbd45c },
		[NAME_KERNEL] = { 0x72b2e4, 0xb4e0ee },
		[NAME_JIT] = { 0x74c476, 0xc4e89a },
		[NAME_LABEL] = { 0xc6c8ce, 0xe0e1e4 },
	};
	struct name name = name_of(picture, box);
	uint32_t hash = 0;

	if (picture->flame->compare) {
		double part = picture->most_change ? change(picture, box) / picture->most_change :
						     0;

		return blend(0xe8e8e8, part > 0 ? 0xf2594b : 0x4b8ff2, fabs(part));
	}
	for (size_t i = 0; i < name.len && i < MAX_NAME; i++)
		hash = (hash + (unsigned char)name.text[i]) * 0x9e3779b1;
	return blend(ranges[name.kind][0], ranges[name.kind][1], (hash >> 24) / 255.0);
}

static void print_amount(struct buf *out, const struct flame *flame, uint64_t value)
{
	stacks_print_value(out, flame->stacks, value);
	buf_putc(out, ' ');
	print_string(out, stacks_unit(flame->stacks, flame->measure));
}

static void print_box(struct buf *out, const struct picture *picture, const struct box *box)
{
	double width = box->depth ? percent(picture, box->value) : 100;

	buf_printf(out, "<svg x=\"%.3f%%\" y=\"%u\" width=\"%.3f%%\" height=\"%d\"%s",
		   percent(picture, box->start), (picture->layout.depth - box->depth) * ROW_HEIGHT,
		   width, ROW_HEIGHT - 1, width < MIN_SHOWN ? " display=\"none\"" : "");
	buf_printf(out, " data-span=\"%llu %llu\"><title>", (unsigned long long)box->start,
		   (unsigned long long)box->value);
	print_name(out, name_of(picture, box));
	buf_putc(out, '\n');
	print_amount(out, picture->flame, box->value);
	buf_printf(out, ", %.2f%%", width);
	if (picture->flame->compare)
		buf_printf(out, "; %s %.2f%%, a change of %+.2f",
			   picture->backwards ? "after" : "before", percent_before(picture, box),
			   change(picture, box));
	buf_printf(out, "</title><rect width=\"100%%\" height=\"100%%\" rx=\"2\" fill=\"#%06x\"/>",
		   colour_of(picture, box));
	if (width >= MIN_LABELLED) {
		buf_puts(out, "<text x=\"3\" y=\"12\">");
		print_name(out, name_of(picture, box));
		buf_puts(out, "</text>");
	}
	buf_puts(out, "</svg>\n");
}

/* The share of the other profile that is in stacks which this one lacks. */
static double percent_missing(const struct flame *flame)
{
	uint64_t missing = 0;

	for (size_t i = 0; i < stacks_count(flame->stacks); i++) {
		const uint64_t *values = stacks_get(flame->stacks, i).values;

		missing += values[flame->measure] ? 0 : values[flame->before];
	}
	return stacks_percent(flame->stacks, flame->before, missing);
}

static void print_headings(struct buf *out, const struct picture *picture)
{
	const struct flame *flame = picture->flame;

	buf_puts(out, "<text class=\"title\" x=\"1%\" y=\"26\">");
	print_string(out, flame->title ?: "Flame graph");
	if (flame->compare)
		buf_puts(out, picture->backwards ? ": before" : ": after");
	buf_puts(out, "</text>\n<text class=\"note\" x=\"1%\" y=\"46\">");
	print_amount(out, flame, picture->layout.boxes[0].value);
	if (flame->subtitle) {
		buf_puts(out, "; ");
		print_string(out, flame->subtitle);
	}
	if (picture->layout.widest_omitted)
		buf_printf(out, "; only the %d widest frames, down to %.2g%%", MAX_BOXES,
			   percent(picture, picture->layout.widest_omitted));
	buf_puts(out, "</text>\n");
	if (flame->compare)
		buf_printf(
			out,
			"<text class=\"note\" x=\"1%%\" y=\"62\">Red has grown and blue has shrunk. Stacks that are not here had %.2f%% %s.</text>\n",
			percent_missing(flame), picture->backwards ? "after" : "before");
}

/* This leaves the <svg> element open. */
static void print_graph(struct buf *out, const struct flame *flame, bool backwards)
{
	struct picture picture = { .flame = flame, .backwards = backwards };
	const struct layout *layout = &picture.layout;
	unsigned int rows;

	layout_flame(&picture.layout, flame);
	rows = (layout->depth + 1) * ROW_HEIGHT;
	for (size_t i = 0; i < layout->count; i++)
		picture.most_change =
			MAX(picture.most_change, fabs(change(&picture, &layout->boxes[i])));

	buf_printf(
		out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"flame\" width=\"100%%\" height=\"%u\">\n",
		TOP_MARGIN + rows + BOTTOM_MARGIN);
	buf_puts(out, "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
	print_headings(out, &picture);
	buf_printf(out, "<svg class=\"boxes\" x=\"1%%\" y=\"%d\" width=\"98%%\" height=\"%u\">\n",
		   TOP_MARGIN, rows);
	for (size_t i = 0; i < layout->count; i++)
		print_box(out, &picture, &layout->boxes[i]);
	buf_printf(out, "</svg>\n<text class=\"details\" x=\"1%%\" y=\"%u\"></text>\n",
		   TOP_MARGIN + rows + ROW_HEIGHT + 1);
	free(layout->boxes);
}

void flame_embed(struct buf *out, const struct flame *flame)
{
	struct flame earlier = *flame;

	print_graph(out, flame, false);
	buf_puts(out, "</svg>\n");
	if (!flame->compare)
		return;

	/* What has gone has no width in the first graph. */
	earlier.measure = flame->before;
	earlier.before = flame->measure;
	print_graph(out, &earlier, true);
	buf_puts(out, "</svg>\n");
}

void flame_embed_assets(struct buf *out)
{
	buf_printf(out, "<style>\n%s</style>\n<script>//<![CDATA[\n%s//]]></script>\n", flame_style,
		   flame_script);
}

void flame_svg(struct buf *out, const struct flame *flame)
{
	buf_puts(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
	print_graph(out, flame, false);
	flame_embed_assets(out);
	buf_puts(out, "</svg>\n");
}

void flame_html(struct buf *out, const struct flame *flame)
{
	buf_puts(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n");
	buf_puts(out,
		 "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; ");
	buf_puts(out, "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<title>");
	print_string(out, flame->title ?: "Flame graph");
	buf_puts(out, "</title>\n");
	flame_embed(out, flame);
	flame_embed_assets(out);
	buf_puts(out, "</html>\n");
}
