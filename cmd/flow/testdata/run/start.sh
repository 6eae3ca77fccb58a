# Commits the project in the working folder, with scripted roles. Each argument is a line of policy.
test -f WORKFLOW.md || echo '# Plan' >WORKFLOW.md
here=$(dirname "$0")
{
	printf -- '---\nroles:\n'
	printf '  %s: {run: sh "%s/%s.sh"}\n' implementer "$here" worker reviewer "$here" reviewer
	printf '%s\n' "$@" ---
} >IMPLEMENTATION.md
mkdir -p "$WORK/seen"
git init -q -b main && git add -A && git commit -qm start
