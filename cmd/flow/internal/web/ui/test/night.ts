import type { Browser } from "playwright-core";
import { step } from "./plans";
import { Rig } from "./rig";

const agent = String.raw`prompt=$(cat)
spend() { echo "{\"usage\": {\"tokens\": $(($1 * 2130)), \"usd\": $(($1 / 100)).$(($1 % 100))}}"; }
leave() { for file; do cp "$HOME/$file" "$FLOW_EVIDENCE"; done; }
[ $FLOW_TASK = work ] && echo "export const round = $FLOW_ROUND;" >"$FLOW_STEP.js"
case $FLOW_TASK-$FLOW_STEP-$FLOW_ROUND in
work-results-*)
  spend 184; leave results.png nothing-found.png
  echo 'Each match shows its title, its date and the line with the words marked.' ;;
work-index-*)
  spend 92; echo 'Posts are indexed as they are saved. The 1,240 old ones take 3 s, once.' ;;
work-ranking-*)
  spend 131
  echo 'BM25, with a word in the title counting three times.'
  echo 'Doubts: Ties go to the newer post. The goal does not say, so I guessed.' ;;
work-box-*)
  spend 76; leave search-box.png; echo 'The box is in the header of every page.' ;;
work-help-*)
  spend 12; flow ask 'Should the help page cover quotes and OR, or only plain words?' --step help >&2 ;;
review-ranking-1)
  spend 28; echo '{"verdict": "reject", "reason": "The scores are computed again for each page of results. Compute them once, and test the second page."}' ;;
review-*)
  spend 23; echo '{"verdict": "approve", "reason": "It does what the step asks, and its test fails without it."}' ;;
judge-*)
  spend 41; leave results.png; echo 'GET /search?q=quince 200 14 ms' >"$FLOW_EVIDENCE/server.txt"
  r1='{"id": "R1", "met": true, "reason": "A post that I saved was found at once."}'
  r2='{"id": "R2", "met": false, "reason": "For “quince jam”, a post that only mentions jam comes before the recipe."}'
  asked=$(printf %s "$prompt" | sed -n '/for you to judge/,$p')
  case $asked in *R1:*R2:*) said="$r1, $r2" ;; *R1:*) said=$r1 ;; *) said=$r2 ;; esac
  echo "{\"requirements\": [$said]}" ;;
esac
`;

/** A plan on which scripts play a night's run, which leaves something in each part of the morning view. */
export function night(): Rig {
  const roles = ["implementer", "reviewer", "judge"].map((name) => `  ${name}: {run: sh agent.sh}\n`).join("");
  const checked = (id: string, serves: string, body: string) => step(id, `serves: [${serves}]\ncheck: test -f ${id}.js`, body);
  return new Rig({
    "WORKFLOW.md": "# Search for the blog\n\n- [Results](steps/results/STEP.md)\n",
    "VOICE.md": "# Voice\n\n- V1: A page where visitors can search my posts, with the best match on top\n",
    "GOAL.md":
      "# Goal\n\n- R1: Every post can be found as soon as it is saved (V1).\n- R2: The best match comes first (V1).\n- R3: Readers can search from any page.\n",
    "IMPLEMENTATION.md": `---\nrun: {judge: judge}\nroles:\n${roles}---\n`,
    "agent.sh": agent,
    ...checked("results", "R1", "Results page"),
    ...checked("index", "R1", "Index the posts"),
    ...checked("ranking", "R2", "Rank the results"),
    ...checked("box", "R3", "Search box\n\n- [ ] (person) It looks right in the header"),
    ...checked("help", "R3", "Help page"),
  });
}

/** Makes the screenshots that the scripts leave. */
export async function photograph(browser: Browser, rig: Rig) {
  const hit = (title: string, line: string) => `<h3 style="margin: 18px 0 2px; color: #a2520b">${title}</h3>${line}`;
  const scenes = {
    "results.png": [
      "quince",
      hit("Quince jam", "Peel four <mark>quinces</mark>, and…") +
        hit("October", "The <mark>quince</mark> tree is heavy…") +
        hit("Membrillo", "Spanish <mark>quince</mark> paste…"),
    ],
    "nothing-found.png": ["medlar", hit("Nothing found", "Try fewer words.")],
    "search-box.png": ["", hit("First frost", "The last apples came in on Sunday, and the beds are under straw…")],
  };
  const page = await browser.newPage({ viewport: { width: 480, height: 300 } });
  for (const [file, [query, body]] of Object.entries(scenes)) {
    await page.setContent(`<body style="margin: 0; background: #fffaf0; font: 18px sans-serif">
      <header style="display: flex; justify-content: space-between; align-items: center; padding: 14px 24px; background: #3d5a3c; color: white">
      <b>The orchard</b><input placeholder="Search" value="${query}" style="width: 180px; padding: 6px 14px; border: 0; border-radius: 20px; font: inherit">
      </header><main style="padding: 4px 24px">${body}</main>`);
    rig.write(`../${file}`, await page.screenshot());
  }
  await page.close();
}
