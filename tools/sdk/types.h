/* SPDX-License-Identifier: MIT */
#ifndef KTRAIL_SDK_TYPES_H
#define KTRAIL_SDK_TYPES_H

/* The public header, for code that has no events of its own and so must not start the library. */
#define KTRAIL_NO_MODULE_
#include <ktrail/sdk.h>

#endif /* KTRAIL_SDK_TYPES_H */
