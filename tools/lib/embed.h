/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_EMBED_H
#define KTRAIL_EMBED_H

/* Define @name as the text of a file. The Makefile must say that the object depends on it. */
#define INCLUDE_TEXT(name, path)                                                   \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n" \
		".popsection");                                                    \
	extern const char name[] __attribute__((__visibility__("hidden")))

#endif /* KTRAIL_EMBED_H */
