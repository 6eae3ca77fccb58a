# The Nth start on a step keeps its prompt as seen/STEP.N, and plays play/STEP.N, or else play/STEP, or else writes STEP.txt.
echo "$FLOW_STEP" >>"$WORK/seen/starts"
n=$(grep -cxF "$FLOW_STEP" "$WORK/seen/starts")
cat >"$WORK/seen/$FLOW_STEP.$n"
await() { until eval "$1"; do sleep 0.02; done; }
for play in "$WORK/play/$FLOW_STEP.$n" "$WORK/play/$FLOW_STEP"; do
	if [ -f "$play" ]; then
		. "$play"
		exit
	fi
done
echo "$FLOW_STEP" >"$FLOW_STEP.txt"
