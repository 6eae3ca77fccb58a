#!/bin/sh
# Builds flow and takes one sentence to an accepted result, in a temporary folder.
# The script examples/goal-agent.sh stands in for all four agents, so it needs only Go and git.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
echo "Building flow..."
(cd "$root" && go build -o "$tmp/bin/" ./cmd/flow)
cp "$root/examples/goal-agent.sh" "$tmp/bin/"
mkdir "$tmp/greeter"
cd "$tmp/greeter"
# With a coding agent installed, flow start writes this file itself.
cat >IMPLEMENTATION.md <<'POLICY'
---
evidence: proven
roles:
  planner: {run: goal-agent.sh}
  implementer: {run: goal-agent.sh}
  reviewer: {run: goal-agent.sh}
  judge: {run: goal-agent.sh}
---
POLICY
# On a terminal, flow start asks for the answer and the approval itself. Here they are given by command.
env -i PATH="$tmp/bin:$PATH" HOME="$tmp" USER=you TERM="${TERM:-dumb}" NO_COLOR="${NO_COLOR:-}" GIT_CONFIG_NOSYSTEM=1 sh -ec '
	show() { printf "\n\$ %s\n" "$*"; "$@" </dev/null; }
	git init -q -b main
	show flow start "A command that greets me by name" || [ $? = 4 ]
	show flow entries --kind question
	show flow answer "$(flow entries --kind question | grep -o "^E-[0-9a-z]*")" English
	show flow start || [ $? = 4 ]
	draft=$(flow drafts | grep -o "d[0-9][0-9a-z]\{7\}" | head -n 1)
	show flow review "$draft"
	show flow review "$draft" --approve --commit
	show flow start
	show flow status
	show sh greet.sh Ada' 2>&1
