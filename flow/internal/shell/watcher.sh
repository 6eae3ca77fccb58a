# Stops a command and all that descends from it, once standard input ends: when flow closes it, or dies.
# The first line is the tag in the command's environment, and the second its process group.
read -r tag || exit
read -r group
read -r _
PATH=$PATH:/usr/bin:/bin
proc=
[ -r /proc/self/environ ] && proc=yes

# family lists the processes in the group or with the tag, their children, and those in a group with any of them.
# Without ps, the tag has to do. The watcher's own group is left out, since awk has the tag among its arguments.
family() {
	if [ "$proc" ]; then
		grep -lF -e "$tag" /proc/[0-9]*/environ
		ps -A -o pid= -o ppid= -o pgid=
	else
		ps axeww -o pid= -o ppid= -o pgid= -o command=
	fi | awk -v tag="$tag" -v group="$group" -v own=$$ '
		/^\/proc\// { split($0, path, "/"); ours[path[3]]; next }
		$3 != own { parent[$1] = $2; pgid[$1] = $3; if (index($0, tag)) ours[$1] }
		END {
			groups[group]
			do {
				more = 0
				for (p in ours) if (p in pgid && pgid[p] > 1 && !(pgid[p] in groups)) { groups[pgid[p]]; more = 1 }
				for (p in parent) if (!(p in ours) && (parent[p] in ours || pgid[p] in groups)) { ours[p]; more = 1 }
			} while (more)
			for (p in ours) print p
		}'
}

# send succeeds if any of them was there.
send() {
	none=1
	for target in ${group:+"-$group"} $found; do
		kill -s "$1" -- "$target" && none=0
	done
	return $none
}

# While the group stands still, it does no more work, and no parent ends before its children are known.
found=
if ! send STOP && [ "$proc" ]; then
	grep -qF -e "$tag" /proc/[0-9]*/environ || exit
fi
found=$(family)
send TERM || exit
send CONT
for _ in 1 2 3 4 5 6 7 8 9 10; do
	send 0 || break
	sleep 0.05
done
send 0 || found=
found="$found $(family)"
send KILL
