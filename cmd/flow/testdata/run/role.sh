# The Nth turn of the planner or the judge keeps its prompt as seen/TASK.N, and plays play/TASK.N, or else play/TASK.
# With neither, the planner changes nothing, and the judge accepts all that it is asked about.
echo "$FLOW_TASK" >>"$WORK/seen/turns"
n=$(grep -cxF "$FLOW_TASK" "$WORK/seen/turns")
prompt=$WORK/seen/$FLOW_TASK.$n
cat >"$prompt"
await() { until eval "$1"; do sleep 0.02; done; }
# step ID KEYS... writes a step whose check wants ID.txt.
step() {
	id=$1 && shift && mkdir -p "steps/$id"
	printf '%s\n' --- "check: test -f $id.txt" "$@" --- "# Do $id" >"steps/$id/STEP.md"
}
# answer [ID REASON] rejects that requirement, and accepts the others.
answer() {
	sed -n '/^# The requirements for you/,$s/^| \(R[0-9]*\):.*/\1/p' "$prompt" | while read -r id; do
		if [ "$id" = "${1:-}" ]; then met=false reason=$2; else met=true reason="$id works."; fi
		printf '{"id": "%s", "met": %s, "reason": "%s"}\n' "$id" $met "$reason"
	done | paste -sd, - | sed 's/.*/{"requirements": [&]}/'
	exit
}
for play in "$WORK/play/$FLOW_TASK.$n" "$WORK/play/$FLOW_TASK"; do
	if [ -f "$play" ]; then
		. "$play"
		break
	fi
done
[ "$FLOW_TASK" = plan ] || answer
