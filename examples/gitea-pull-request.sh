#!/bin/sh
# Opens or updates a pull request on Gitea at the end of `flow run --branch`. Copy it into your project, and name it in run.deliver.
# It needs curl and jq, and two variables:
#   GITEA_TOKEN  a token with the scope write:repository, of an account that cannot merge, since workers inherit it
#   GITEA_REPO   an address such as https://git.example.com/api/v1/repos/team/project
set -eu
api() { curl --silent --show-error --fail --header "Authorization: token $GITEA_TOKEN" --header 'Content-Type: application/json' "$@"; }

git fetch --quiet origin main
if git merge-base --is-ancestor HEAD FETCH_HEAD; then
	echo 'main has all of this already'
	exit
fi
git push --quiet --set-upstream origin "$FLOW_BRANCH"

pulls=$(api "$GITEA_REPO/pulls?state=open&sort=recentupdate&limit=50")
number=$(printf %s "$pulls" | jq 'first(.[] | select(.head.ref == env.FLOW_BRANCH and .head.repo_id == .base.repo_id).number)')
request=$(jq -Rs '{head: env.FLOW_BRANCH, base: "main", title: ("flow run on " + env.FLOW_BRANCH), body: .}' <"$FLOW_REPORT")
if [ -n "$number" ]; then
	pull=$(printf %s "$request" | api --request PATCH --data-binary @- "$GITEA_REPO/pulls/$number")
else
	pull=$(printf %s "$request" | api --data-binary @- "$GITEA_REPO/pulls")
fi
printf %s "$pull" | jq -r .html_url
