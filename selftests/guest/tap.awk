# SPDX-License-Identifier: GPL-2.0-only
#
# Judge the output of one guest. Print a line for each suite, the reason for
# each skip, and everything that a failed suite said. The variable "kernel"
# labels the lines; "passed failed skipped" goes to the file named by "tally".

function finish(problem, seconds)
{
	if (!problem && plan == "")
		problem = "no plan"
	if (!problem && plan != ok + not_ok + skips)
		problem = "planned " plan " tests but ran " ok + not_ok + skips
	if (problem)
		not_ok++
	if (not_ok)
		printf "%s", output
	printf "%s %-7s %-20s %3d passed, %d failed, %d skipped%s%s\n%s", not_ok ? "FAIL" : "ok  ",
	       kernel, suite, ok, not_ok, skips + skipped_whole,
	       seconds == "" ? "" : ", " seconds " s", problem ? ": " problem : "", reasons
	fflush()
	passed += ok
	failed += not_ok
	skipped += skips + skipped_whole
	suite = ""
}

function status_problem(status)
{
	if (status == 124 || status == 137)
		return "timed out"
	if (status == 4 && skips + skipped_whole)
		return ""
	return status && !not_ok ? "exit status " status : ""
}

/^@begin / {
	suite = $2
	plan = output = reasons = ""
	ok = not_ok = skips = skipped_whole = 0
	next
}

/^@end / {
	finish(status_problem($2), $3)
	next
}

/^@guest / {
	if (suite)
		finish("cut short")
	if ($2) {
		printf "%sFAIL %-7s the guest, with status %d\n", outside, kernel, $2
		failed++
	}
	next
}

!suite || /^run: / {
	outside = outside $0 "\n"
	next
}

/./ { output = output "    " $0 "\n" }
/^1\.\.[0-9]+/ { plan = substr($1, 4) + 0 }
/^not ok( |$)/ { not_ok++ }

/^(ok |1\.\.0 ).*# *SKIP/ {
	if ($1 == "ok")
		skips++
	else
		skipped_whole = 1
	reasons = reasons "         " $0 "\n"
	next
}

/^ok( |$)/ { ok++ }

END { print passed + 0, failed + 0, skipped + 0 >tally }
