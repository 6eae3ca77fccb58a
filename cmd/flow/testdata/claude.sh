#!/bin/sh
# Stands in for Claude Code, in every role, where a test must start with no policy. A step's work is a file named after it.
cat >/dev/null
answer=Done.
case $FLOW_TASK in
plan)
	printf '# Goal\n\n- R1: There is a page (V1).\n' >GOAL.md
	mkdir -p steps/page
	printf -- '---\nserves: [R1]\ncheck: test -f page.txt\n---\n# A page\n' >steps/page/STEP.md
	;;
work) echo work >"$FLOW_STEP.txt" ;;
review) answer='{\"verdict\": \"approve\", \"reason\": \"Fine.\"}' ;;
judge) answer='{\"requirements\": [{\"id\": \"R1\", \"met\": true, \"reason\": \"It is there.\"}]}' ;;
esac
printf '{"type": "result", "subtype": "success", "result": "%s"}\n' "$answer"
