#!/bin/sh
# Stands in for a coding agent in examples/goal.sh. It has fixed answers, and only the judge looks at what was built.
prompt=$(cat)
told() { printf %s "$prompt" | grep -q "$1"; }
step() {
	mkdir -p "steps/$1"
	printf -- '---\nserves: [R1]\ncheck: %s\n---\n# %s\n' "$3" "$2" >"steps/$1/STEP.md"
}

case $FLOW_TASK in
plan)
	if told 'Rejected by'; then
		step no-name 'Greet someone who gives no name' "sh greet.sh | grep -qx 'Hello, stranger!'"
		echo 'Fix the greeting for a missing name.'
	elif told 'Answer: '; then
		printf '%s\n' '# Goal' '' '- R1: "sh greet.sh NAME" greets that person, in English (V1).' '- R2 (must not): Write any file.' >GOAL.md
		step greet 'Greet by name' "sh greet.sh Ada | grep -qx 'Hello, Ada!'"
		echo 'A greeter in one step.'
	else
		flow ask 'Which language should it greet in? I would pick English.' >&2
	fi
	;;
work)
	if [ "$FLOW_STEP" = greet ]; then
		echo 'echo "Hello, $1!"' >greet.sh
	else
		echo 'echo "Hello, ${1:-stranger}!"' >greet.sh
	fi
	;;
review)
	echo '{"verdict": "approve", "reason": "It does what it says."}'
	;;
judge)
	sh greet.sh | tee "$FLOW_EVIDENCE/no-name.txt" | grep -q ', !' && met=false || met=true
	printf '{"requirements": [{"id": "R1", "met": %s, "reason": "With no name it says: %s"}, {"id": "R2", "met": true}]}\n' "$met" "$(sh greet.sh)"
	;;
esac
