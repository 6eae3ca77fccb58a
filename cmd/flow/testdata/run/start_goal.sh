# start.sh, with a planner and a judge. The first argument is more of `run`, and the others are lines of policy.
here=$(dirname "$0")
run="run: {planner: planner, judge: judge${1:+, $1}}"
[ $# = 0 ] || shift
sh "$here/start.sh" "  planner: {run: sh \"$here/role.sh\"}" "  judge: {run: sh \"$here/role.sh\"}" "$run" "$@"
