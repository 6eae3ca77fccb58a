#!/bin/sh
# Stands in for a coding agent, with the faults of one. Its prompt is on standard input.
set -eu
cat >/dev/null
sleep "${PACE:-0}"
case "$FLOW_STEP $FLOW_ROUND" in
"count 1") echo "All done, and the tests pass." ;;
count*) echo "wc -w | tr -d ' '" >count.sh ;;
"top 1") echo 'echo sea' >top.sh ;;
top*) echo "tr -s ' ' '\n' | sort | uniq -c | sort -rn | awk 'NR == 1 { print \$2 }'" >top.sh ;;
readme*)
	printf '# tally\n\n    sh count.sh < TEXT\n    sh top.sh < TEXT\n' >README.md
	flow tick readme 1
	;;
esac
