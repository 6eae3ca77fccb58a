#!/bin/sh
# Builds flow and shows its main job in a temporary folder. It needs Go and git.
set -eu

if [ "${1:-}" != --inside ]; then
	root=$(cd "$(dirname "$0")/.." && pwd)
	tmp=$(mktemp -d)
	trap 'rm -rf "$tmp"' EXIT
	echo "Building flow..."
	(cd "$root" && go build -o "$tmp/bin/" ./cmd/flow)
	cp -R "$root/examples/blog-search" "$tmp/blog"
	rm -rf "$tmp/blog/.flow"
	cd "$tmp/blog"
	# The environment decides who is an agent, so the demo brings its own.
	env -i PATH="$tmp/bin:$PATH" HOME="$tmp" USER=you TERM="${TERM:-dumb}" NO_COLOR="${NO_COLOR:-}" GIT_CONFIG_NOSYSTEM=1 \
		sh "$root/examples/demo.sh" --inside
	exit
fi

say() { printf '\n# %s\n' "$1"; }

# run CODE COMMAND shows a command and runs it. The demo fails unless it exits with CODE.
run() {
	printf '$ %s\n' "$2"
	code=0
	eval "$2" 2>&1 || code=$?
	[ "$code" = 0 ] || echo "(exit $code)"
	if [ "$code" != "$1" ]; then
		echo "The demo expected exit $1." >&2
		exit 1
	fi
}

newest_draft() { flow drafts | tail -n 1 | cut -d ' ' -f 1; }

git init -q
git config user.name you
git config user.email you@example.com
git add .
git commit -qm 'Start the blog'

say "A plan is Markdown files in your repository."
run 0 "flow status"
run 0 "flow hook install"

say "An agent proposes a step. Nothing is written yet, and it cannot approve itself."
printf -- '---\nneeds: [search]\nserves: [R1]\ncheck: test -f feed.xml\n---\n# Publish a feed\n' >../feed.md
run 0 "flow propose --as builder -m 'Add a feed' --put steps/feed/STEP.md=../feed.md"
draft=$(newest_draft)
run 4 "flow review $draft --approve --as builder"

say "A reviewer reads it and approves. flow validates it again, and commits it atomically."
run 0 "flow review $draft --as reviewer"
run 0 "flow review $draft --approve --as reviewer"
run 0 "flow commit $draft --as builder"

say "The agent rewrites a step, but you edit that file meanwhile. The draft is stale, and your edit stays."
base=$(flow log -n 1 | cut -d ' ' -f 1)
sed 's/say how to give one/print the manual/' steps/help/STEP.md >../help.md
run 0 "flow propose --as builder -m 'Reword the help' --base $base --put steps/help/STEP.md=../help.md"
draft=$(newest_draft)
run 0 "flow review $draft --approve --as reviewer"
run 0 "echo 'Keep it to one line.' >>steps/help/STEP.md"
run 3 "flow commit $draft --as builder"
run 0 "tail -n 2 steps/help/STEP.md"

say "A step is done when its check passes, whatever anyone says."
run 0 "flow tick search 1 2 --as builder"
run 0 "flow done search --as builder"
run 1 "flow done feed --as builder"

say "A git commit that would break the plan is stopped."
run 0 "sed -i.old 's/\[search\]/[serch]/' steps/ranking/STEP.md && rm steps/ranking/STEP.md.old"
run 1 "git add . && git commit -m 'Plan the feed'"

say "Every revision is in the history."
run 0 "flow log"
