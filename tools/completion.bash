# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Completion for ktrail(8). Subcommands and options come from its --help.

# _ktrail_names FILE: names from ktrailfs. Completing never loads a module.
_ktrail_names()
{
	cut -d ' ' -f 1 "/sys/kernel/ktrail/$1" 2>/dev/null
}

# _ktrail_verbs COMMAND [SUBCOMMAND]
_ktrail_verbs()
{
	"$@" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }'
}

# _ktrail_words COMMAND SUBCOMMAND PREVIOUS CURRENT
_ktrail_words()
{
	local help value

	# shellcheck disable=SC2086 # a subcommand may be two words
	help=$("$1" $2 --help 2>/dev/null)
	value=$(awk -v word="$3" '$1 == word "," || $2 == word && $1 ~ /^-.,$/ { print $3 }
		$1 == word { print $2 }' <<<"$help")

	case $value:$4 in
	FILE:* | CONFIG:*) compgen -f -- "$4" ;;
	PID:*) (cd /proc && compgen -G '[0-9]*') ;;
	GLOB:* | FUNC:*) _ktrail_names available_filter_functions ;;
	EVENT:*) _ktrail_names available_events | sed 'p; s/.*://' ;;
	CACHE:*) (cd /sys/kernel/slab && compgen -G '[!:]*') ;;
	MODULE:*) cut -d ' ' -f 1 /proc/modules ;;
	HOW:*) printf '%s\n' deflate zstd ;;
	METRIC:*) printf '%s\n' cpu memory sched_latency slab ;;
	VIEW:*) printf '%s\n' caller cache module ;;
	MODE:*) printf '%s\n' auto fill wrap circular ;;
	ORDER:*) printf '%s\n' growth rate live waste ;;
	[[:upper:]]*:*) ;;
	*:-*) grep -oE -e '--[a-z][a-z_-]*' <<<"$help" ;;
	*)
		case $2:$3 in
		list:list) printf '%s\n' tracers functions events ;;
		latency:*) printf '%s\n' all {,soft,preempt}irqsoff preemptoff wakeup{,_rt,_dl} ;;
		clone:* | stop:*) ls "${KTRAIL_RUNTIME_DIR:-/run/ktrail}" 2>/dev/null ;;
		flamegraph:* | query:* | report:* | open:* | export:*) compgen -f -- "$4" ;;
		graph:*) _ktrail_names available_filter_functions ;;
		*) _ktrail_verbs "$1" "$2" ;;
		esac
		;;
	esac
}

_ktrail()
{
	local line=${COMP_LINE:0:COMP_POINT} words current i

	# Not COMP_WORDS, which is also split at the colon of SYSTEM:NAME.
	read -ra words <<<"$line"
	[[ $line = *[^[:space:]] ]] || words+=('')
	current=${words[-1]}
	if ((${#words[@]} > 3)) && _ktrail_verbs "$1" "${words[1]}" | grep -qxF -e "${words[2]}"; then
		words[1]+=" ${words[2]}"
	fi

	for ((i = 2; i < COMP_CWORD; i++)); do
		[ "${COMP_WORDS[i]}" = -- ] || continue
		! declare -F _command_offset >/dev/null || _command_offset $((i + 1))
		return
	done

	mapfile -t COMPREPLY < <(
		if [ "${#words[@]}" = 2 ]; then
			_ktrail_verbs "$1"
		else
			_ktrail_words "$1" "${words[1]}" "${words[-2]}" "$current"
		fi | start=$current awk '!seen[$0]++ && substr($0, 1, length(ENVIRON["start"])) == ENVIRON["start"]'
	)
	[[ $current != *:* || $COMP_WORDBREAKS != *:* ]] || COMPREPLY=("${COMPREPLY[@]#"${current%:*}:"}")
}

complete -F _ktrail ktrail
