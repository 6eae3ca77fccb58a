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

open_pulls() {
	pulls=$(api "$GITEA_REPO/pulls?state=open&sort=recentupdate&limit=50") &&
		printf %s "$pulls" | jq 'map(select(.head.ref == env.FLOW_BRANCH and .head.repo_id == .base.repo_id and .base.ref == "main").number) | sort[]'
}
request=$(jq -Rs '{head: env.FLOW_BRANCH, base: "main", title: ("flow run on " + env.FLOW_BRANCH), body: .}' <"$FLOW_REPORT")

# Runs in two clones can end at the same moment. Gitea then refuses the second request, or opens both, and the first is kept.
numbers=$(open_pulls)
if [ -z "$numbers" ]; then
	printf %s "$request" | api --data-binary @- "$GITEA_REPO/pulls" >/dev/null || true
	numbers=$(open_pulls)
fi
set -- ${numbers:?no pull request could be opened}
pull=$(printf %s "$request" | api --request PATCH --data-binary @- "$GITEA_REPO/pulls/$1")
shift
for number; do
	api --request PATCH --data '{"state": "closed"}' "$GITEA_REPO/pulls/$number" >/dev/null || true # the other run may have closed it
done
printf %s "$pull" | jq -r .html_url
