#!/bin/sh
# Stands in for a reviewing agent. The step, the standards and the diff are on standard input.
sleep "${PACE:-0}"
if grep -F '+echo sea' >/dev/null; then
	echo '{"verdict": "reject", "reason": "top.sh prints what the check wants without reading the text, against R4."}'
else
	echo '{"verdict": "approve", "reason": "It does what the step asks."}'
fi
