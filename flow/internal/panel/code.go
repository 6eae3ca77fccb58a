package panel

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/brief"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/internal/secrets"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

const (
	maxCheckOutput = 12 << 10
	maxFiles       = 96 << 10

	leftOutTask = `Some changed files are generated, very long or very many, and are only listed. See that each is what this step would be expected to
produce, and read into one if you can and have a doubt. Reject the change if its own logic is in a file that you could not read.`
)

// Code is the work on a step, as its reviewers are shown it.
type Code struct {
	Repo *git.Repo
	// Tree is a commit or tree with the work, and Prefix the folder in it where checks run.
	Tree, Prefix string
	Deltas       []git.Delta
	Change       Change
	Step         *plan.Step
	CheckOutput  string
	// Said is what its author handed over.
	Said plan.HandOver
}

// AddTo ends a packet with the work. A reviewer may have no tools, so whole files follow the diff while every reader's window has room.
func (c Code) AddTo(ctx context.Context, packet *role.Packet, readers []plan.RoleConfig) error {
	output := c.CheckOutput
	if len(output) > maxCheckOutput {
		output = strings.ToValidUTF8(output[:maxCheckOutput/3]+"\n[…]\n"+output[len(output)-maxCheckOutput*2/3:], "")
	}
	packet.Add("What its author says of the work", plan.HandOver{Summary: c.Said.Summary, Doubts: c.Said.Doubts, FollowUps: c.Said.FollowUps}.Markdown())
	packet.Add("What the checks printed", output)
	if c.Change.LeftOut == nil {
		packet.Add("The change", cmp.Or(c.Change.Diff, "No file is changed."))
	} else {
		packet.Task += "\n\n" + leftOutTask
		packet.Copy = role.Copy{To: c.copyTo, Described: copyDescribed}
		packet.Add("Changed files that are not shown", secrets.Own().Mask(c.Change.Summary()))
		packet.Add("The rest of the change", c.Change.Diff)
	}

	room, used := maxFiles, brief.Tokens(packet.Data())
	for _, reader := range readers {
		const bytesPerToken = 2 // few, to be safe
		room = min(room, (brief.Room(reader.Window)-used)*bytesPerToken)
	}
	// A changelog with one new line must not crowd out the file where the work is.
	changed := map[string]int{}
	for _, p := range c.Change.parts() {
		changed[p.Path] = len(p.text)
	}
	files, tooLarge, err := c.Repo.TextFiles(ctx, c.Tree, c.worthReading(), changed, room)
	var b strings.Builder
	for _, f := range files {
		b.WriteString("==> " + f.Path + " <==\n" + strings.TrimSuffix(markdown.Decode(f.Data), "\n") + "\n")
	}
	if tooLarge != nil {
		b.WriteString("(There is no room for " + words.List(tooLarge) + ".)")
	}
	packet.Add("The edited files, and those that a check names, in full; new files are whole in the change above", secrets.Own().Mask(b.String()))
	return err
}

// worthReading leaves out new files, which the diff has whole, and those that the diff leaves out.
func (c Code) worthReading() (paths []string) {
	seen := map[string]bool{}
	for _, p := range c.Change.LeftOut {
		seen[p.Path] = true
	}
	for _, d := range c.Deltas {
		if !seen[d.Path] && d.Old.Regular() && d.New.Regular() {
			paths = append(paths, d.Path)
		}
		seen[d.Path] = true
	}
	for _, check := range c.Step.Checks {
		for _, word := range role.Words(check.Run) {
			if file := path.Join(c.Prefix, word); strings.ContainsAny(word, "./") && !seen[file] && !path.IsAbs(word) && !slices.Contains(strings.Split(file, "/"), "..") && file != "." {
				seen[file], paths = true, append(paths, file)
			}
		}
	}
	return paths
}
