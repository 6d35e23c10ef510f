/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_DEMANGLE_H
#define KTRAIL_DEMANGLE_H

/* A short mangled name can stand for gigabytes. One that needs more than this stays mangled. */
#define DEMANGLED_SIZE 4096

/* A C++ or Rust name, without parameters or hash, so that overloads and copies add up. */
bool demangle(const char *name, char text[DEMANGLED_SIZE]);

#endif /* KTRAIL_DEMANGLE_H */
