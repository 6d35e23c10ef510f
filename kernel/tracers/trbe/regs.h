/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The registers of the trace buffer (TRBE) and of the trace unit (ETE) that
 * feeds it. The kernel's own names for them change from version to version.
 */
#ifndef _KT_TRBE_REGS_H
#define _KT_TRBE_REGS_H

#include <linux/bitfield.h>
#include <linux/bits.h>

/* The trace unit's encodings follow from the offsets of its memory-mapped view. */
#define ETE_REG(row, name, offset) \
	row(name, 2, 1, (offset) >> 9 & 7, (offset) >> 2 & 15, (offset) >> 6 & 7)

/* row(name, op0, op1, CRn, CRm, op2) */
/* clang-format off */
#define TRBE_REGISTERS(row)			\
	row(ID_AA64DFR0, 3, 0, 0, 5, 0)		\
	row(ID_AA64MMFR0, 3, 0, 0, 7, 0)	\
	row(CNTFRQ, 3, 3, 14, 0, 0)		\
	row(CNTPCT, 3, 3, 14, 0, 1)		\
	row(CNTVCT, 3, 3, 14, 0, 2)		\
	row(OSLAR, 2, 0, 1, 0, 4)		\
	row(TRFCR, 3, 0, 1, 2, 1)		\
	row(TRBLIMITR, 3, 0, 9, 11, 0)		\
	row(TRBPTR, 3, 0, 9, 11, 1)		\
	row(TRBBASER, 3, 0, 9, 11, 2)		\
	row(TRBSR, 3, 0, 9, 11, 3)		\
	row(TRBTRG, 3, 0, 9, 11, 6)		\
	row(TRBIDR, 3, 0, 9, 11, 7)		\
	ETE_REG(row, TRCPRGCTLR, 0x004)		\
	ETE_REG(row, TRCSTATR, 0x00c)		\
	ETE_REG(row, TRCCONFIGR, 0x010)		\
	ETE_REG(row, TRCAUXCTLR, 0x018)		\
	ETE_REG(row, TRCEVENTCTL0R, 0x020)	\
	ETE_REG(row, TRCEVENTCTL1R, 0x024)	\
	ETE_REG(row, TRCRSR, 0x028)		\
	ETE_REG(row, TRCSTALLCTLR, 0x02c)	\
	ETE_REG(row, TRCTSCTLR, 0x030)		\
	ETE_REG(row, TRCSYNCPR, 0x034)		\
	ETE_REG(row, TRCTRACEIDR, 0x040)	\
	ETE_REG(row, TRCVICTLR, 0x080)		\
	ETE_REG(row, TRCVIIECTLR, 0x084)	\
	ETE_REG(row, TRCVISSCTLR, 0x088)	\
	ETE_REG(row, TRCVIPCSSCTLR, 0x08c)	\
	ETE_REG(row, TRCIDR8, 0x180)		\
	ETE_REG(row, TRCIDR0, 0x1e0)		\
	ETE_REG(row, TRCIDR1, 0x1e4)		\
	ETE_REG(row, TRCIDR2, 0x1e8)		\
	ETE_REG(row, TRCIDR3, 0x1ec)		\
	ETE_REG(row, TRCIDR4, 0x1f0)		\
	ETE_REG(row, TRCIDR5, 0x1f4)		\
	ETE_REG(row, TRCRSCTLR2, 0x208)		\
	ETE_REG(row, TRCACVR0, 0x400)		\
	ETE_REG(row, TRCACVR1, 0x408)		\
	ETE_REG(row, TRCACVR2, 0x410)		\
	ETE_REG(row, TRCACATR0, 0x480)		\
	ETE_REG(row, TRCACATR1, 0x488)		\
	ETE_REG(row, TRCACATR2, 0x490)		\
	ETE_REG(row, TRCCLAIMSET, 0xfa0)	\
	ETE_REG(row, TRCCLAIMCLR, 0xfa4)	\
	ETE_REG(row, TRCDEVARCH, 0xfbc)

#define TRBE_REG_ENUM(name, ...) REG_##name,

enum trbe_reg {
	TRBE_REGISTERS(TRBE_REG_ENUM)
	TRBE_NR_REGS
};

/* clang-format on */

#define DFR0_TRACE_VER GENMASK_ULL(7, 4)
#define DFR0_TRACE_FILT GENMASK_ULL(43, 40)
#define DFR0_TRACE_BUFFER GENMASK_ULL(47, 44)

#define MMFR0_ECV GENMASK_ULL(63, 60)
#define ECV_PHYSICAL_OFFSET 2

#define FCR_E0TRE BIT_ULL(0)
#define FCR_EXTRE BIT_ULL(1)
#define FCR_CX BIT_ULL(3)
#define FCR_TS GENMASK_ULL(6, 5)
#define TS_VIRTUAL 1
#define TS_GUEST_PHYSICAL 2
#define TS_PHYSICAL 3

#define LIMITR_E BIT_ULL(0)
#define LIMITR_FM GENMASK_ULL(2, 1)
#define LIMITR_TM GENMASK_ULL(4, 3)
#define LIMITR_NVM BIT_ULL(5)
#define LIMITR_LIMIT GENMASK_ULL(63, 12)
#define FM_FILL 0
#define FM_WRAP 1
#define FM_CIRCULAR 3
#define TM_STOP 0
#define TM_INTERRUPT 1
#define TM_IGNORE 3

#define SR_CODE GENMASK_ULL(5, 0) /* BSC or FSC, as EC says */
#define SR_S BIT_ULL(17)
#define SR_EA BIT_ULL(18)
#define SR_WRAP BIT_ULL(20)
#define SR_TRG BIT_ULL(21)
#define SR_IRQ BIT_ULL(22)
#define SR_EC GENMASK_ULL(31, 26)
#define EC_BUFFER 0x00
#define EC_GRANULE 0x1e
#define EC_STAGE1 0x24
#define EC_STAGE2 0x25
#define BSC_FILLED 1
#define BSC_TRIGGER 2

#define IDR_ALIGN GENMASK_ULL(3, 0)
#define IDR_P BIT_ULL(4)
#define IDR_F BIT_ULL(5)

#define PRGCTLR_EN BIT(0)
#define STATR_IDLE BIT(0)
#define CONFIGR_CID BIT(6)
#define CONFIGR_VMID BIT(7)
#define CONFIGR_TS BIT(11)
#define CONFIGR_VMIDOPT BIT(15)
#define EVENTCTL1R_INSTEN0 BIT(0)
#define EVENTCTL1R_ATB BIT(11)
#define RSR_TA BIT(12)
#define VICTLR_ALWAYS 1 /* resource selector 1 is always true */
#define VICTLR_SSSTATUS BIT(9)
#define IDR0_TSSIZE GENMASK(28, 24)
#define IDR3_STALLCTL BIT(26)
#define IDR4_NUMACPAIRS GENMASK(3, 0)
#define IDR4_NUMPC GENMASK(15, 12)
#define IDR4_NUMRSPAIR GENMASK(19, 16)
#define IDR5_ATBTRIG BIT(22)
#define RSCTLR_GROUP GENMASK(19, 16)
#define GROUP_SINGLE_ADDRESS 4
#define CLAIM_EXTERNAL BIT(0)
#define CLAIM_SELF_HOSTED BIT(1)
#define DEVARCH_ID (GENMASK(31, 20) | GENMASK(15, 0))
#define DEVARCH_ETE 0x47705a13

#endif /* _KT_TRBE_REGS_H */
