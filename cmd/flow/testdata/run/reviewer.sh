# The Nth review of a step, or of "draft", keeps its packet as seen/review-STEP.N, and plays play/review-STEP.N or else approves.
name=review-${FLOW_STEP:-draft}
echo "$name" >>"$WORK/seen/reviews"
n=$(grep -cxF "$name" "$WORK/seen/reviews")
cat >"$WORK/seen/$name.$n"
reject() { printf '{"verdict": "reject", "reason": "%s"}\n' "$1" && exit; }
for play in "$WORK/play/$name.$n" "$WORK/play/$name"; do
	if [ -f "$play" ]; then
		. "$play"
		break
	fi
done
echo '{"verdict": "approve", "reason": "Fine."}'
