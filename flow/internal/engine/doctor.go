package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/workspace"
	"github.com/flow/flow/flow/internal/workspace/sandbox"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// A Finding is the health of one part of the set-up.
type Finding struct {
	// Part is "store", "drafts", "claims", "git", "hook", "merge", "sandbox", "evidence", "configuration", "plan", "caller",
	// "workspaces" or "role".
	Part string `json:"part"`
	// Status is "ok", "warning" or "error".
	Status  string `json:"status"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// Wording is what Message and Hint were made from.
	Wording phrase.Wording `json:"wording,omitzero"`
}

type findings []Finding

// NewFinding returns a finding with its wording.
func NewFinding(part, status string, message, hint phrase.Text) Finding {
	return Finding{Part: part, Status: status, Message: message.String(), Hint: hint.String(), Wording: phrase.Wording{Message: message, Hint: hint}}
}

func (f *findings) add(part, status string, message, hint phrase.Text) {
	*f = append(*f, NewFinding(part, status, message, hint))
}

// otherwise reports a part as ok if nothing was found in it.
func (f *findings) otherwise(part string, message phrase.Text) {
	if !slices.ContainsFunc(*f, func(found Finding) bool { return found.Part == part }) {
		f.add(part, "ok", message, "")
	}
}

// Doctor verifies the store, the hook and the configuration, and changes nothing. If a finding
// is an error, it returns the findings and an error.
func (e *Engine) Doctor(ctx context.Context) ([]Finding, error) {
	var found findings
	if err := e.view(ctx, func(tx *planTx) error {
		found = nil
		tx.examineStore(&found)
		tx.examineGit(&found)
		tx.examineSandbox(&found)
		tx.examineEvidence(&found)
		for _, d := range tx.plan.Diagnostics {
			if plan.RoleOf(d.File) == plan.RulesFile {
				found.add("configuration", string(d.Severity), phrase.Of("%s: %s", d.File, d.Wording.Message), d.Wording.Hint)
			}
		}
		found.otherwise("configuration", "the policy can be read")
		if n := plan.Errors(tx.plan.Diagnostics); n > 0 {
			found.add("plan", "error", phrase.Of("the plan has %s", phrase.Count(n, "error")), "`{flow check}` shows them")
		}
		found.otherwise("plan", phrase.Of("%s at revision %s", phrase.Count(len(tx.plan.Steps), "step"), tx.revision))
		return nil
	}); err != nil {
		return nil, err
	}
	e.examineCaller(&found)
	if size := workspace.Size(ctx, workspace.DirOf(e.dir)); size > 0 {
		found.add("workspaces", "ok", phrase.Of("runs keep %s MiB in %s", fmt.Sprintf("%.1f", float64(size)/(1<<20)), workspace.DirOf(e.dir)), "`{person: flow doctor --clear-workspaces}` removes them")
	}
	if i := slices.IndexFunc(found, func(f Finding) bool { return f.Status == "error" }); i >= 0 {
		return found, fault.New(fault.Invalid, fault.Unhealthy, found[i].Wording.Hint, "the %s needs attention", found[i].Part)
	}
	return found, nil
}

func (e scope) examineCaller(found *findings) {
	switch variable := agentVariable(os.Getenv); {
	case !e.actor.Agent:
		found.add("caller", "ok", phrase.Of("you are %s, a person", e.actor.Name), "")
	case variable != "" && DetectActor(os.Getenv) == e.actor:
		found.add("caller", "ok", phrase.Of("you are the agent %s, because %s is set", e.actor.Name, variable), wayOutForPerson)
	default:
		found.add("caller", "ok", phrase.Of("you are the agent %s", e.actor.Name), "")
	}
}

func (tx *planTx) examineStore(found *findings) {
	const hint = "the plan's files are whole and can still be changed; deleting .flow/ starts a new history, and loses open drafts"
	for _, err := range tx.history.Verify() {
		found.add("store", "error", phrase.Of("%v", err), hint)
	}
	if data, err := tx.history.Get(baselineRecord); err == nil && json.Unmarshal(data, &storedBaseline{}) != nil {
		found.add("store", "error", "the record of what was confirmed is damaged", "look over the plan, and run `{flow confirm}`")
	}
	if ignore, err := os.ReadFile(tx.storePath(".gitignore")); err == nil && strings.TrimSpace(string(ignore)) != "*" {
		found.add("store", "warning", ".flow/.gitignore was changed, so git may commit the store", "delete that file, and the next commit writes it again")
	}
	rescued, err := tx.rescued()
	if err != nil {
		found.add("store", "error", phrase.Of("%v", err), hint)
	}
	for _, d := range rescued {
		found.add("store", "warning", phrase.Of("%s: %s", d.File, d.Wording.Message), d.Wording.Hint)
	}
	if tx.history.Head() == "" {
		found.otherwise("store", "there is no history yet")
	}
	found.otherwise("store", "every recorded revision can be read")

	ids, err := tx.history.List(openFolder)
	if err != nil {
		found.add("drafts", "error", phrase.Of("%v", err), hint)
	}
	for _, id := range ids {
		if _, err := tx.readDraft(openFolder, id); err != nil {
			found.add("drafts", "error", phrase.Of("%v", err), "have its author propose it again, and delete its file under .flow/")
		}
	}
	found.otherwise("drafts", phrase.Count(len(ids), "open draft"))

	table, err := tx.leases.Read(tx.claimsPath(), time.Now())
	if err != nil {
		found.add("claims", "error", phrase.Of("%v", err), "")
	}
	found.otherwise("claims", phrase.Of("%s taken", phrase.Count(len(tx.taken(table)), "step")))
}

func (tx *planTx) examineGit(found *findings) {
	repo, _ := tx.repo()
	if _, err := tx.index(); err != nil {
		found.add("git", "error", phrase.Of("%v", err), "until that is fixed, hand edits are not compared with git")
		return
	} else if repo == nil {
		found.add("git", "warning", "the plan is not in a git repository", "without git, deleting .flow/ forgets which hand edits are unconfirmed")
		return
	}
	found.add("git", "ok", phrase.Of("the repository is at %s", repo.Top), "")
	if hook, err := repo.Hook(tx.ctx); err != nil {
		found.add("hook", "error", phrase.Of("%v", err), "")
	} else if !hook.Installed {
		found.add("hook", "warning", "flow's pre-commit hook is not installed", "run `{flow hook install}`, unless another hook calls `{flow check --staged}`")
	} else {
		found.add("hook", "ok", phrase.Of("%s runs `{flow check --staged}`", hook.Path), "")
	}
	if used, err := repo.UsesDriver(tx.ctx, repo.Prefix+PathOf(tx.plan, plan.ProgressFile)); err != nil {
		found.add("merge", "error", phrase.Of("%v", err), "")
	} else if !used {
		found.add("merge", "warning", "git merges this plan's files by line, without flow's driver", "run `{flow hook install}`, with {--merge-only} if another tool keeps the hooks")
	} else {
		found.add("merge", "ok", "git merges this plan's files with flow", "")
	}
}

func (tx *planTx) examineEvidence(found *findings) {
	if policy := tx.plan.Policy(); policy.Evidence == "" && len(policy.Roles) > 0 {
		found.add("evidence", "warning", "an agent can finish a step whose check passes without any work", phrase.Of("add `evidence: proven` to the front matter of %s", PathOf(tx.plan, plan.RulesFile)))
	}
}

func (tx *planTx) examineSandbox(found *findings) {
	policy := tx.plan.Policy()
	if policy.Run.Sandbox == "" {
		if len(policy.Roles) > 0 && policy.Run.Wrap == "" {
			found.add("sandbox", "warning", "a run's workers and checks can write your checkout", phrase.Of("add `sandbox: true` under `run` in %s", PathOf(tx.plan, plan.RulesFile)))
		}
		return
	}
	if _, err := sandbox.Find(); err != nil {
		found.add("sandbox", "warning", phrase.Of("the policy asks for a sandbox, and %v", err), "")
	}
	found.otherwise("sandbox", "a run's workers and checks cannot write your checkout")
}
