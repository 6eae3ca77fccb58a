package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

const (
	openFolder   = "drafts"
	closedFolder = "closed"
	keepClosed   = 30 * 24 * time.Hour
)

// A draft is a Draft as it is stored.
type draft struct {
	ID      string             `json:"id"`
	Message string             `json:"message"`
	Authors []Actor            `json:"authors"` // whoever proposed or amended it
	Time    time.Time          `json:"time"`
	Base    string             `json:"base"`
	Files   map[string]*Change `json:"files"`
	// Branch is the git branch that was checked out when the draft was first kept.
	Branch string `json:"branch,omitempty"`
	// Head is the commit that was checked out then, for a finish.
	Head string `json:"head,omitempty"`
	// Blind is set when the base is not in the history, so that what the files held there is unknown.
	Blind bool `json:"blind,omitempty"`
	// Finished are the steps whose checks flow ran for this draft.
	Finished []string `json:"finished,omitempty"`
	// Reopened are the steps that flow reopened for it, as after a failed check.
	Reopened []string `json:"reopened,omitempty"`
	// Standards digests the standards' checks that ran with them.
	Standards string `json:"standards,omitempty"`
	// Code is the work that an agent's finish is for.
	Code *finishedCode `json:"code,omitempty"`
	// Patch is a patch that did not apply, kept so that it is not lost, and Refused says why.
	Patch        []byte            `json:"patch,omitempty"`
	Refused      []plan.Diagnostic `json:"refused,omitempty"`
	Verdicts     []panel.Verdict   `json:"verdicts,omitempty"`
	Notes        []string          `json:"notes,omitempty"`
	NotesWording []phrase.Text     `json:"notes_wording,omitempty"`
	Entry        string            `json:"entry,omitempty"`

	// The results of validating it at Base.
	Digest      string            `json:"digest"`
	Class       plan.Class        `json:"class"`
	Effects     []plan.Effect     `json:"effects,omitempty"`
	Diagnostics []plan.Diagnostic `json:"diagnostics,omitempty"`

	Revision  string    `json:"revision,omitempty"`
	Discarded bool      `json:"discarded,omitempty"`
	Closed    time.Time `json:"closed,omitzero"`

	stored bool
	// elsewhere is the plan's folder, for a draft of another worktree.
	elsewhere string
	// fromGit marks a draft that only brings the plan into line with git. Like `git pull`, it needs no review and takes errors too.
	fromGit bool
	// fromRun marks the entries that a run adds, which may be its judge's verdicts.
	fromRun bool
}

// A Change is one file of a draft. Old and New are nil where there is no file.
type Change struct {
	Old []byte `json:"old"`
	New []byte `json:"new"`
	// Sealed is set when flow itself wrote New, which may then hold a new proof.
	Sealed   bool   `json:"sealed,omitempty"`
	ModeFrom string `json:"mode_from,omitempty"`
}

func (tx *planTx) newDraft(message string) *draft {
	return &draft{ID: "d" + words.RandomID(8), Message: message, Authors: []Actor{tx.actor}, Time: now(), Base: tx.revision, Files: map[string]*Change{}}
}

// note tells the draft's author something.
func (d *draft) note(template string, values ...any) {
	text := phrase.Of(template, values...)
	d.Notes, d.NotesWording = append(d.Notes, text.String()), append(d.NotesWording, text)
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

func (d *draft) by(actor Actor) bool { return slices.ContainsFunc(d.Authors, actor.is) }

func (d *draft) byAgent() bool {
	return slices.ContainsFunc(d.Authors, func(a Actor) bool { return a.Agent })
}

func (d *draft) open() bool { return d.Revision == "" && !d.Discarded }

func (d *draft) mustBeOpen() error {
	switch {
	case d.Discarded && d.personsRejection() != nil:
		v := d.personsRejection()
		return fault.New(fault.Usage, fault.NoDraft, phrase.Of("`{flow diff %s}` still shows it", d.ID), "draft %s was discarded, and %s rejected it: %s", d.ID, v.Reviewer, v.Message)
	case d.Discarded:
		return fault.New(fault.Usage, fault.NoDraft, phrase.Of("`{flow diff %s}` still shows its changes, so that you can propose them again", d.ID), "draft %s was discarded", d.ID)
	case d.Revision != "":
		return fault.New(fault.Usage, fault.AlreadyCommitted, phrase.Of("propose a new draft, or go back with `{flow revert %s}`", d.Base), "draft %s is committed already", d.ID)
	}
	return nil
}

func (d *draft) digest() string {
	hash := sha256.New()
	fmt.Fprintln(hash, d.Base)
	for _, path := range slices.Sorted(maps.Keys(d.Files)) {
		fmt.Fprintf(hash, "%q %t %s\n", path, d.Files[path].New == nil, revision.Sum(d.Files[path].New))
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
}

func (d *draft) encode() []byte {
	data, _ := json.Marshal(d) // plain data cannot fail
	return data
}

// save stores an open draft. The first draft outside git also starts the baseline.
func (tx *planTx) save(d *draft) error {
	b, err := tx.baseline()
	if err != nil {
		return err
	}
	if err := b.pin(); err != nil {
		return err
	}
	if !d.stored {
		if d.Branch = tx.branch(); len(d.Finished) > 0 {
			d.Head = tx.headCommit()
		}
	}
	state := b.state()
	state[openFolder+"/"+d.ID], d.stored = d.encode(), true
	return tx.history.Put(state)
}

// closingRecords returns the records that move a stored draft to the closed folder. Now and then it also deletes old closed drafts.
func (tx *planTx) closingRecords(d *draft) revision.State {
	d.Closed = now()
	state := revision.State{}
	if !d.stored {
		return state
	}
	if strings.HasSuffix(d.ID, "0") {
		ids, _ := tx.history.List(closedFolder)
		for _, id := range ids {
			if old, err := tx.readDraft(closedFolder, id); err == nil && time.Since(old.Closed) > keepClosed {
				state[closedFolder+"/"+id] = nil
			}
		}
	}
	state[openFolder+"/"+d.ID], state[closedFolder+"/"+d.ID] = nil, d.encode()
	return state
}

var errDamagedDraft = errors.New("its record cannot be read")

func (tx *planTx) readDraft(folder, id string) (*draft, error) {
	data, err := tx.history.Get(folder + "/" + id)
	if err != nil {
		return nil, err
	}
	d := &draft{stored: true}
	if json.Unmarshal(data, d) != nil || d.ID != id || len(d.Authors) == 0 || d.Files == nil || slices.Contains(slices.Collect(maps.Values(d.Files)), nil) {
		return nil, fmt.Errorf("draft %s is damaged: %w", id, errDamagedDraft)
	}
	return d, nil
}

func (tx *planTx) loadDraft(id string) (*draft, error) {
	if id != "" && len(id) < 64 && strings.Trim(id, "0123456789abcdefghijklmnopqrstuvwxyz") == "" {
		for _, folder := range []string{openFolder, closedFolder} {
			if d, err := tx.readDraft(folder, id); !errors.Is(err, fs.ErrNotExist) {
				return d, err
			}
		}
		// A shortcut's draft that was committed at once is only in the history.
		for e := range tx.newestFirst {
			if e.Draft == id {
				return tx.draftFromLog(e), nil
			}
		}
	}
	return nil, fault.New(fault.Usage, fault.NoDraft, "`{flow drafts}` lists them", "there is no draft %q", id)
}

func (tx *planTx) draftFromLog(e revision.Entry) *draft {
	d := &draft{ID: e.Draft, Message: e.Message, Authors: []Actor{{e.Author, e.Agent}}, Time: e.Time, Base: e.Parent, Revision: e.Revision, Files: map[string]*Change{}}
	for _, path := range e.Paths {
		d.Files[path] = &Change{}
	}
	before, err := tx.at(e.Parent)
	if after, afterErr := tx.at(e.Revision); err == nil && afterErr == nil {
		d.Effects = plan.Compare(before.plan, after.plan, plan.Origin{TrustProofs: true, TrustPerson: !e.Agent})
		d.Class = plan.ClassOf(d.Effects)
	}
	return d
}

// openDrafts passes over a damaged draft, which `flow doctor` reports.
func (tx *planTx) openDrafts() ([]*draft, error) {
	ids, err := tx.history.List(openFolder)
	var open []*draft
	for _, id := range ids {
		if d, err := tx.readDraft(openFolder, id); err == nil {
			open = append(open, d)
		} else if !errors.Is(err, errDamagedDraft) {
			return nil, err
		}
	}
	slices.SortStableFunc(open, func(a, b *draft) int { return a.Time.Compare(b.Time) })
	return open, err
}
