# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the suites about reading traces share. helpers/notation.h explains how they spell one.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

spell()
{
	ktrail-tracegen text
}

# exits STATUS ARGUMENT...: what ktrail prints is left in "out" and "err".
exits()
{
	local status=0

	ktrail "${@:2}" >out 2>err || status=$?
	equal "$1" "$status" "status of ${*:2} ($(<err))"
}

# gives ROWS TRACE... SQL: the rows are CSV without its quotes, with spaces between them.
gives()
{
	exits 0 query --csv "${@:2}"
	equal "$1" "$(tail -n +2 out | tr -d '"' | paste -sd ' ')" "${*: -1}"
}

# 10 ms on one CPU: "a" runs from 1 to 4 and from 9 to the end, "b" from 4 to 6. "b" waits
# 2 ms for the CPU, and "a" 0.5 ms. The slab figures and the stall are as the recorder's.
known_trace()
{
	spell <<-'EOF'
		1{ 10=1 6{ 1{ 1=6 2=0 } 1{ 1=4 2=0 } } }
		1{ 10=1 8=0 2{ 1{ 1=10 2=1 3"prog" } 2{ 1=11 3=10 } } }
		1{ 10=1 1{ 1=0
			2{ 1=0 2=0 4{ 1"idle" 2=0 4=0 5"idle" 6=0 } }
			2{ 1=1000000 2=0 4{ 1"idle" 2=0 4=0 5"a" 6=10 } }
			2{ 1=2000000 2=10 20{ 1"b" 2=11 } }
			2{ 1=4000000 2=10 4{ 1"a" 2=10 4=1 5"b" 6=11 } }
			2{ 1=6000000 2=11 4{ 1"b" 2=11 4=2 5"idle" 6=0 } }
			2{ 1=8500000 2=0 20{ 1"a" 2=10 } }
			2{ 1=9000000 2=0 4{ 1"idle" 2=0 4=0 5"a" 6=10 } } } }
		1{ 10=1 8=0 7{ 1{ 1=2 2=900 } } } 1{ 10=1 8=0 9{ 1{ 1=10 3=100 } } }
		1{ 10=1 8=5000000 7{ 1{ 1=2 2=700 } } } 1{ 10=1 8=5000000 9{ 1{ 1=10 3=300 } } }
		1{ 10=1 8=10000000 7{ 1{ 1=2 2=800 } } } 1{ 10=1 8=10000000 9{ 1{ 1=10 3=250 } } }
		1{ 10=2 13=1 60{ 1=1 2"slab.bytes.dentry" 8{ 3=3 } } }
		1{ 10=2 60{ 1=2 2"slab.objects.dentry" 8{ 3=2 } } }
		1{ 10=2 8=1000000 11{ 9=4 11=1 30=1920 } } 1{ 10=2 8=1000000 11{ 9=4 11=2 30=10 } }
		1{ 10=2 8=2000000 11{ 9=4 11=1 30=1344 } } 1{ 10=2 8=2000000 11{ 9=4 11=2 30=7 } }
		1{ 10=2 8=3000000 12{ 17{ 1=1 2"slab" } 17{ 1=2 2"ext4" } 19{ 1=1 7=1 } 19{ 1=2 7=2 }
			5{ 1=1 2"dentry" } 5{ 1=2 2"leaky" } 6{ 1=1 2=1 3=1 } 6{ 1=2 2=2 3=2 }
			7{ 1=1 2=2 2=1 } 7{ 1=2 2=2 } }
			37{ 5{ 1=0 9=3000000 11"slab" 2{ 1=1 2=1920 3=576 5=10 6=3 } } } }
		1{ 10=2 8=3000000 66{ 1=0 2=10 3=10 4=2 5=1 } }
		1{ 10=2 8=3000000 11{ 9=3 11=3 22"ktrail.slab" 23"alloc" 4{ 10"cache" 6"dentry" }
			4{ 10"bytes_req" 4=190 } } }
		1{ 10=2 8=4000000 11{ 9=1 11=4 22"ktrail.latency" 23"irqsoff" 4{ 10"cpu" 4=0 }
			4{ 10"comm" 6"b" } 4{ 10"function" 6"spin" } 4{ 10"stack" 6"spin+0x1/0x2\x0aouter+0x3/0x4" } } }
		1{ 10=2 8=5500000 11{ 9=2 11=4 } }
	EOF
}

HOSTILE='</script><img src=x onerror=alert(1)>\x22\x1b[2J\xff\xe2\x80\xae,\x0a'

# Every name that the known trace has is made hostile.
hostile_trace()
{
	spell <<-EOF
		1{ 10=1 13=1 8=0 2{ 1{ 1=10 2=1 3"$HOSTILE" 3"x" } } }
		1{ 10=1 1{ 1=0 2{ 1=1 2=0 4{ 2=0 5"$HOSTILE" 6=10 } } 2{ 1=9000 2=10 4{ 1"$HOSTILE" 2=10 6=0 } } } }
		1{ 10=1 8=5 9{ 1{ 1=10 3=100 } } }
		1{ 10=1 60{ 1=1 2"slab.bytes.$HOSTILE" 8{ } } } 1{ 10=1 8=5 11{ 9=4 11=1 30=1 } }
		1{ 10=1 8=5 12{ 19{ 1=1 } 5{ 1=1 2"$HOSTILE" } 6{ 1=1 2=1 3=1 } 7{ 1=1 2=1 } } 66{ 2=10 3=10 4=1 } }
		1{ 10=1 8=5 11{ 9=1 11=4 22"ktrail.latency" 23"$HOSTILE" 4{ 10"stack" 6"$HOSTILE" }
			4{ 10"$HOSTILE" 4=1 } } }
		1{ 10=1 8=50 11{ 9=2 11=4 } }
	EOF
}

is_plain_text()
{
	! grep -aqP '[\x00-\x08\x0b-\x1f\x7f\xff]|\xe2\x80\xae' "$1" || fail "$1 has a control character"
}
