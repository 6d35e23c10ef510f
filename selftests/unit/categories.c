// SPDX-License-Identifier: GPL-2.0-only
/* Which categories a recording wants, with fnmatch() as the judge of globs. */
#include <fnmatch.h>
#include <string.h>

#include "programs/records.h"
#include "tap.h"

static struct region region;

static bool wants(const char *list, const char *category)
{
	memset(region.categories, 0, sizeof(region.categories));
	CHECK(categories_parse(&region, list));
	return categories_have(&region, category);
}

static void names_count_before_globs(void)
{
	CHECK(wants("", "gfx") && wants("-debug", "gfx") && !wants("-debug", "debug"));
	CHECK(wants(" io*,\r\ngfx ", "io.disk") && !wants("io*,gfx", "net"));
	CHECK(!wants("io*,-io.net", "io.net") && wants("-io*,io.net", "io.net"));
	CHECK(wants("-gfx,gfx", "gfx") && wants("-g*,gf?", "gfx"));
}

static void random_word(char *word, const char *letters)
{
	size_t len = 1 + tap_random(7);

	for (size_t i = 0; i < len; i++)
		word[i] = letters[tap_random(strlen(letters))];
	word[len] = '\0';
}

static void globs_match_as_the_c_librarys(void)
{
	char glob[8], name[8];

	for (int round = 0; round < 20000; round++) {
		random_word(glob, "ab*?");
		random_word(name, "ab");
		CHECK(wants(glob, name) == !fnmatch(glob, name, 0));
	}
}

static void too_many_are_refused(void)
{
	int count = 0;

	memset(region.categories, 0, sizeof(region.categories));
	while (categories_add(&region, '-', "ab", 2))
		count++;
	CHECK(count == (REGION_CATEGORIES_SIZE - 1) / 4 && categories_have(&region, "c"));
}

TAP_MAIN(TAP_TEST(names_count_before_globs), TAP_TEST(globs_match_as_the_c_librarys),
	 TAP_TEST(too_many_are_refused))
