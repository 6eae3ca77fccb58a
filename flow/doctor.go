package flow

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/lease"
	"github.com/flow/flow/flow/plan"
)

// A Finding is the health of one part of the set-up.
type Finding struct {
	// Part is "store", "drafts", "claims", "git", "hook", "merge", "configuration" or "plan".
	Part string `json:"part"`
	// Status is "ok", "warning" or "error".
	Status  string `json:"status"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

type findings []Finding

func (f *findings) add(part, status, message, hint string) {
	*f = append(*f, Finding{Part: part, Status: status, Message: message, Hint: hint})
}

// otherwise calls a part sound if nothing was found in it.
func (f *findings) otherwise(part, message string) {
	if !slices.ContainsFunc(*f, func(found Finding) bool { return found.Part == part }) {
		f.add(part, "ok", message, "")
	}
}

// Doctor verifies the store, the hook and the configuration, and changes nothing. If a finding
// is an error, it returns the findings and an error.
func (e *Engine) Doctor(ctx context.Context) ([]Finding, error) {
	var found findings
	if err := e.peek(ctx, func(s *scene) error {
		found = nil
		s.examineStore(&found)
		s.examineGit(&found)
		for _, d := range s.plan.Diagnostics {
			if plan.RoleOf(d.File) == plan.RulesFile {
				found.add("configuration", string(d.Severity), d.File+": "+d.Message, d.Hint)
			}
		}
		found.otherwise("configuration", "the policy can be read")
		if n := plan.Errors(s.plan.Diagnostics); n > 0 {
			found.add("plan", "error", "the plan has "+plural(n, "error"), "`flow check` shows them")
		}
		found.otherwise("plan", plural(len(s.plan.Steps), "step")+" at revision "+s.revision)
		return nil
	}); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(found, func(f Finding) bool { return f.Status == "error" }); i >= 0 {
		return found, refuse(Invalid, "unhealthy", found[i].Hint, "the %s needs attention", found[i].Part)
	}
	return found, nil
}

func (s *scene) examineStore(found *findings) {
	const hint = "the plan's files are whole and can still be changed; deleting .flow/ starts a new history, and loses open drafts"
	for _, err := range s.tx.Verify() {
		found.add("store", "error", err.Error(), hint)
	}
	if data, err := s.tx.Get(baselineRecord); err == nil && json.Unmarshal(data, &ledger{}) != nil {
		found.add("store", "error", "the record of what was confirmed is damaged", "look over the plan, and run `flow confirm`")
	}
	if ignore, err := os.ReadFile(s.storePath(".gitignore")); err == nil && strings.TrimSpace(string(ignore)) != "*" {
		found.add("store", "warning", ".flow/.gitignore was changed, so git may commit the store", "delete that file, and the next commit writes it again")
	}
	rescued, err := s.rescued()
	if err != nil {
		found.add("store", "error", err.Error(), hint)
	}
	for _, d := range rescued {
		found.add("store", "warning", d.File+": "+d.Message, d.Hint)
	}
	if s.tx.Head() == "" {
		found.otherwise("store", "there is no history yet")
	}
	found.otherwise("store", "every recorded revision can be read")

	ids, err := s.tx.List(openFolder)
	if err != nil {
		found.add("drafts", "error", err.Error(), hint)
	}
	for _, id := range ids {
		if _, err := s.readDraft(openFolder, id); err != nil {
			found.add("drafts", "error", err.Error(), "have its author propose it again, and delete its file under .flow/")
		}
	}
	found.otherwise("drafts", plural(len(ids), "open draft"))

	table, err := lease.Read(s.claimsPath(), time.Now())
	if err != nil {
		found.add("claims", "error", err.Error(), "")
	}
	found.otherwise("claims", plural(len(s.taken(table)), "step")+" taken")
}

func (s *scene) examineGit(found *findings) {
	repo, _ := s.repo()
	if _, err := s.index(); err != nil {
		found.add("git", "error", err.Error(), "until that is mended, hand edits are not compared with git")
		return
	} else if repo == nil {
		found.add("git", "warning", "the plan is not in a git repository", "without git, deleting .flow/ forgets which hand edits are unconfirmed")
		return
	}
	found.add("git", "ok", "the repository is at "+repo.Top, "")
	if hook, err := repo.Hook(s.ctx); err != nil {
		found.add("hook", "error", err.Error(), "")
	} else if !hook.Installed {
		found.add("hook", "warning", "flow's pre-commit hook is not installed", "run `flow hook install`, unless another hook calls `flow check --staged`")
	} else {
		found.add("hook", "ok", hook.Path+" runs `flow check --staged`", "")
	}
	if used, err := repo.UsesDriver(s.ctx, repo.Prefix+pathOf(s.plan, plan.ProgressFile)); err != nil {
		found.add("merge", "error", err.Error(), "")
	} else if !used {
		found.add("merge", "warning", "git merges this plan's files by line, without flow's driver", "run `flow hook install`, with --merge-only if another tool keeps the hooks")
	} else {
		found.add("merge", "ok", "git merges this plan's files with flow", "")
	}
}
