/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _KTRAIL_VERSION_H
#define _KTRAIL_VERSION_H

#define KTRAIL_VERSION "0.1.0"

#endif /* _KTRAIL_VERSION_H */
