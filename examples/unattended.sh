#!/bin/sh
# Builds flow and lets `flow run` work through examples/unattended in a temporary folder.
# Scripts stand in for the agents, so it needs only Go and git.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
echo "Building flow..."
(cd "$root" && go build -o "$tmp/bin/" ./cmd/flow)
cp -R "$root/examples/unattended" "$tmp/tally"
rm -rf "$tmp/tally/.flow"
cd "$tmp/tally"
# PACE is how many seconds each agent seems to think.
env -i PATH="$tmp/bin:$PATH" HOME="$tmp" USER=you TERM="${TERM:-dumb}" NO_COLOR="${NO_COLOR:-}" PACE="${PACE:-1}" GIT_CONFIG_NOSYSTEM=1 sh -ec '
	git init -q
	git add .
	git -c user.name=you -c user.email=you@example.com commit -qm "Plan tally"
	for command in "flow run --jobs 2" "git --no-pager log --oneline" "flow report"; do
		printf "\n\$ %s\n" "$command"
		$command
	done'
