/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_ASSETS_H
#define KTRAIL_ASSETS_H

/* Define the string @name as the contents of a file, which the Makefile must list. */
#define INCLUDE_TEXT(name, path)                                                   \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n" \
		".popsection");                                                    \
	extern const char name[] __attribute__((__visibility__("hidden")))

#endif /* KTRAIL_ASSETS_H */
