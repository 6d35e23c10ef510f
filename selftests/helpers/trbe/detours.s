/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An arm64 program for paths that leave calls and returns unpaired, which a test spells out.
 */
	.macro function name, code:vararg
	.type \name, %function
\name:
	.irp instruction, \code
	\instruction
	.endr
	.size \name, . - \name
	.endm

	.global main
	function main, "bl outer", nop, ret
	function outer, "bl inner", ret, ret
	function inner, nop, ret
	function handler, nop, ret
	function restorer, "svc 0", nop
	function vector, nop, eret
	function endless, "bl endless", ret
