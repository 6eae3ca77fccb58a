package engine

import (
	"maps"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
	"github.com/flow/flow/revision"
)

// unedited names the store's record of a revision that had no uncommitted hand edit. A pull merges
// files, after which the history no longer leads back to the bytes that git has.
const unedited = "unedited"

// Uncommitted is what flow has written in the plan, and is about to, sorted into git commits. Nil bytes are for a file that is gone.
type Uncommitted struct {
	// Own are the files of a step's commit. Others are those of a commit before it, which has every other change.
	Own, Others map[string][]byte
	// HandEdited is set if git lacks the plan, or a hand edit of it. That is the user's to commit, and
	// the other changes may not make sense without it. So there are no Others, and Own has only the finish.
	HandEdited bool
}

// All returns the files as they are after both commits.
func (u *Uncommitted) All() map[string][]byte {
	all := maps.Clone(u.Others)
	maps.Copy(all, u.Own)
	return all
}

// An Owner is the step that a commit is for. The zero value is for none.
type Owner struct {
	Step string
	// Role, if set, has been at work on no other step since Since. What it has noted about the whole plan is then this step's too.
	Role  string
	Since time.Time
}

func (o Owner) wrote(m *plan.Memo) bool {
	if m.Step != "" || o.Role == "" {
		return m.Agent && m.Step == o.Step
	}
	at, err := time.Parse(time.RFC3339, m.Time)
	return m.Agent && m.Author == o.Role && err == nil && !at.Before(o.Since.Truncate(time.Second))
}

// Uncommitted compares the plan with HEAD, once these changes are written. With no owner all of it goes in Others.
// It gives git.ErrElsewhere if HEAD is not at the commit.
func (v *View) Uncommitted(commit string, owner Owner, written map[string]*Change) (*Uncommitted, error) {
	tx, u := v.tx, &Uncommitted{Own: map[string][]byte{}, Others: map[string][]byte{}, HandEdited: true}
	index, err := tx.index()
	repo, _ := tx.repo()
	if err != nil || repo == nil || !hasPlan(index.Head, repo.Prefix) {
		return u, err
	} else if repo.Head != commit {
		return nil, git.ErrElsewhere
	}
	head, err := load("", tx.gitTree(repo, index.Head))
	if err != nil {
		return nil, err
	}
	// git itself would not add a file that it ignores, which may be private.
	ignored := func(file string) bool {
		return blobAt(index.Staged, repo.Prefix+file) == "" && repo.Ignored(tx.ctx, repo.Prefix+file)
	}
	committed := map[string][]byte{}
	for _, file := range changedPaths(manifestOf(head.plan), tx.manifest) {
		was, err := head.read(file)
		if err != nil {
			return nil, err
		}
		is, err := tx.current().read(file)
		if err != nil {
			return nil, err
		}
		if !sameText(was, is) && !ignored(file) {
			u.Others[file], committed[file] = is, was
		}
	}
	written = maps.Clone(written)
	maps.DeleteFunc(written, func(file string, _ *Change) bool { return ignored(file) })
	if tx.unedited = tx.onlyFlowChanged(head.plan, maps.Clone(committed)); !tx.unedited {
		clear(u.Others)
		return u, u.takeFinish(head, owner.Step, written)
	}
	u.HandEdited = false
	if owner.Step != "" {
		u.takeOwn(tx.plan, head.plan, owner, committed)
	}
	for file, c := range written {
		u.Own[file] = c.New
	}
	return u, nil
}

// takeOwn moves a step's ticks and entries out of Others. The ticks of other open steps wait for those steps' commits.
func (u *Uncommitted) takeOwn(p, head *plan.Plan, owner Owner, committed map[string][]byte) {
	for file, is := range u.Others {
		f, was := p.File(file), committed[file]
		switch {
		case f == nil:
		case f.Step != nil && was != nil && (f.Step.Status != plan.MarkedDone || f.Step.ID == owner.Step) && withoutTicks(string(was)) == withoutTicks(string(is)):
			if delete(u.Others, file); f.Step.ID == owner.Step {
				u.Own[file] = is
			}
		case plan.RoleOf(file) == plan.ProgressFile:
			u.Own[file], u.Others[file] = is, withoutEntries(is, f.Entries, ownEntries(p, head, owner))
			if sameProgress(was, u.Others[file]) {
				delete(u.Others, file)
			}
		}
	}
}

// sameProgress compares two versions of PROGRESS.md by their text. was is nil if there was no such file.
func sameProgress(was, is []byte) bool {
	if was == nil {
		was = []byte(plan.ProgressHeading)
	}
	return strings.TrimSpace(words.LineFeeds(markdown.Decode(was))) == strings.TrimSpace(words.LineFeeds(markdown.Decode(is)))
}

// ownEntries returns what agents have added about a step, and nothing else depends on.
func ownEntries(p, head *plan.Plan, owner Owner) map[string]bool {
	own := map[string]bool{}
	for _, m := range p.Memos {
		if owner.wrote(m) && m.Was == "" && m.Ref == "" && head.Memo(m.ID) == nil {
			own[m.ID] = true
		}
		delete(own, m.Ref)
	}
	return own
}

func withoutEntries(data []byte, entries []plan.Entry, ids map[string]bool) []byte {
	if len(ids) == 0 {
		return data
	}
	doc := markdown.Parse(data)
	var kept strings.Builder
	from := 0
	for _, e := range entries {
		if ids[e.ID] {
			// Each goes with the blank line before it.
			kept.WriteString(strings.TrimRight(doc.Text[from:max(from, e.Span.Start)], "\r\n"))
			from = len(strings.TrimRight(doc.Text[:e.Span.End], "\r\n"))
		}
	}
	return doc.Splice(markdown.Span{End: from}, kept.String())
}

// takeFinish makes the finish's own changes to what HEAD has. If HEAD lacks the step, the finish stays in the files alone.
func (u *Uncommitted) takeFinish(head *version, id string, written map[string]*Change) error {
	step := head.plan.Step(id)
	if step == nil {
		return nil
	}
	for file, c := range written {
		was, err := head.read(file)
		if err != nil {
			return err
		}
		if !strings.Contains(string(was), "\r\n") && !isUTF16(was) && c.Old != nil { // git converts the line ends
			c = &Change{Old: []byte(words.LineFeeds(string(c.Old))), New: []byte(words.LineFeeds(string(c.New)))}
		}
		data, conflict := applyChange(file, c, was)
		if conflict != 0 && file == step.Path {
			clear(u.Own)
			return nil
		} else if conflict != 0 {
			continue
		}
		finishes := file == step.Path && step.Loop == nil && plan.Parse(file, data).Step.Status != plan.Todo
		for i := 0; finishes && i < len(step.Boxes); i++ {
			if now := plan.Parse(file, c.New).Step.Boxes; i < len(now) && now[i].Ticked { // a person's may be open
				doc := markdown.Parse(data)
				data = doc.Tick(doc.Boxes()[i], true)
			}
		}
		u.Own[file] = data
	}
	return nil
}

// onlyFlowChanged reports whether the history leads back from each file to the given bytes by flow's commits alone.
func (tx *planTx) onlyFlowChanged(head *plan.Plan, from map[string][]byte) bool {
	if len(from) == 0 {
		return true
	}
	vouched, _ := tx.history.Get(unedited)
	for entry := range tx.newestFirst { // what cannot be read vouches for nothing
		if entry.Revision == string(vouched) {
			return true
		}
		var before *revision.Snapshot
		for _, file := range entry.Paths {
			wanted, open := from[file]
			if !open {
				continue
			} else if entry.Author == "" {
				if !tx.onlyMergedBack(head, file, wanted) {
					return false
				}
				delete(from, file)
				continue
			}
			if before == nil {
				if before, _ = tx.history.Snapshot(entry.Parent); before == nil {
					return false
				}
			}
			if data, err := source.Snapshot(before, tx.plan).Read(file); err == nil && sameText(data, wanted) {
				delete(from, file)
			}
		}
		if len(from) == 0 {
			return true
		}
	}
	return false
}
