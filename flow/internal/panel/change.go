package panel

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/brief"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

const (
	// maxPatch is the most that is read from git, to choose from.
	maxPatch = 64 << 20
	// longPart is as much as is shown of generated files in all. A longer change to one file is seldom typed.
	longPart = 32 << 10
	// maxHeaders is as much as is shown of files with no changed lines, which is about 800 of them.
	maxHeaders = 128 << 10
	// otherTokens is the room for the rest of a packet.
	otherTokens = 20_000
	// mostListed is how many files that are left out are described one by one.
	mostListed = 30
)

// A Change is a diff, from which whole files may be left out.
type Change struct {
	// Diff is longer than MaxDiff if the change is too large to review.
	Diff    string
	LeftOut []Part
}

// A Part is the diff of one file.
type Part struct {
	Path, text string
	// why it is left out
	why string
}

// ReadChange leaves out generated files once they are long, and files with no changed lines once they are many.
func ReadChange(ctx context.Context, repo *git.Repo, from, to string) (Change, error) {
	diff, err := repo.Patch(ctx, from, to, maxPatch)
	c := Change{Diff: diff}
	if len(diff) > longPart && len(diff) <= maxPatch {
		generated, headers := 0, 0
		c.leaveOut(func(p Part) string {
			if why := p.whyNoLines(); why != "" {
				if headers += len(p.text); headers > maxHeaders {
					return why
				}
				return ""
			}
			why := p.whyGenerated()
			if why != "" {
				generated += len(p.text)
			}
			if generated <= longPart {
				return ""
			}
			return why
		})
	}
	return c, err
}

// Fit also leaves out the longest files, while the diff is too large for one of the readers. They must be given the files to read.
func (c *Change) Fit(readers []plan.RoleConfig) {
	if len(c.Diff) <= longPart || len(c.Diff) > maxPatch {
		return
	}
	room := MaxDiff / 4
	for _, reader := range readers {
		room = min(room, brief.Room(reader.Window)-otherTokens)
	}
	used := 0
	c.leaveOut(func(p Part) string {
		if used += brief.Tokens(p.text); used > room && len(p.text) > longPart {
			return "too long to show"
		}
		return ""
	})
}

// parts splits the diff by file.
func (c *Change) parts() (parts []*Part) {
	const header = "\ndiff --git "
	pieces := strings.Split("\n"+strings.TrimSuffix(c.Diff, "\n"), header)
	for _, piece := range pieces[1:] {
		p := &Part{text: header[1:] + piece + "\n"}
		if _, rest, found := strings.Cut(piece, "\n+++ "); found {
			name, _, _ := strings.Cut(rest, "\n")
			p.Path, _ = strings.CutPrefix(strings.Trim(name, "\"\t"), "b/")
		} else {
			names, _, _ := strings.Cut(strings.ReplaceAll(piece, `"`, ""), "\n")
			_, p.Path, _ = strings.Cut(names, " b/")
		}
		parts = append(parts, p)
	}
	return parts
}

// leaveOut asks about each file, the shortest first, and drops those for which it is given a reason.
func (c *Change) leaveOut(reason func(Part) string) {
	parts, before := c.parts(), len(c.LeftOut)
	for _, p := range slices.SortedStableFunc(slices.Values(parts), func(a, b *Part) int { return cmp.Compare(len(a.text), len(b.text)) }) {
		if p.why = reason(*p); p.why != "" {
			c.LeftOut = append(c.LeftOut, *p)
		}
	}
	if len(c.LeftOut) == before {
		return
	}
	// git's list of the files goes too. It can be long, and each file is in the diff or in the summary.
	var kept strings.Builder
	for _, p := range parts {
		if p.why == "" {
			kept.WriteString(p.text)
		}
	}
	c.Diff = kept.String()
}

// whyNoLines returns "" for a file whose diff has lines.
func (p Part) whyNoLines() string {
	switch {
	case strings.Contains(p.text, "\n+++ "):
		return ""
	case strings.Contains(p.text, "\ndeleted file "):
		return "deleted"
	case strings.Contains(p.text, "\nBinary files "):
		return "not text"
	case strings.Contains(p.text, "\nrename to "):
		return "moved here"
	}
	return "empty, or only its mode changed"
}

func (p Part) whyGenerated() string {
	name := path.Base(p.Path)
	endsIn := func(endings string) bool {
		return slices.ContainsFunc(strings.Fields(endings), func(end string) bool { return strings.HasSuffix(name, end) })
	}
	switch {
	case endsIn(".lock .lockfile -lock.json .lock.json -lock.yaml .lock.hcl shrinkwrap.json go.sum go.work.sum Package.resolved"):
		return "a lock file"
	case endsIn(".min.js .min.css .js.map .css.map"):
		return "built by a tool"
	case p.downloadedTo() != "":
		return "downloaded"
	}
	if start := p.text[:min(len(p.text), 1<<10)]; strings.Contains(start, "@generated") || strings.Contains(start, "DO NOT EDIT") {
		return "says that it is generated"
	}
	return ""
}

// downloadedTo returns the folder of other people's code that the file is in, or "".
func (p Part) downloadedTo() string {
	for _, name := range []string{"/node_modules/", "/vendor/"} {
		if i := strings.Index("/"+p.Path, name); i >= 0 {
			return p.Path[:i+len(name)-1]
		}
	}
	return ""
}

// Names lists what is left out, in a few words.
func (c Change) Names() string {
	var names []string
	for _, p := range c.LeftOut {
		names = append(names, cmp.Or(p.downloadedTo(), p.Path))
	}
	slices.Sort(names)
	return words.List(slices.Compact(names))
}

// Summary accounts for every file that is left out: the longest one by one, and the rest by folder.
func (c Change) Summary() string {
	var b strings.Builder
	var folders []string
	counts, listed := map[string]int{}, 0
	for _, p := range slices.Backward(c.LeftOut) {
		if listed < mostListed && p.whyNoLines() == "" {
			listed++
			_, lines, _ := strings.Cut(p.text, "\n@@")
			fmt.Fprintf(&b, "%s (%s): %s added and %d removed, %d KiB%s\n", p.Path, p.why,
				words.Plural(strings.Count(lines, "\n+"), "line"), strings.Count(lines, "\n-"), len(lines)>>10, hostsIn(lines))
			continue
		}
		folder := cmp.Or(p.downloadedTo(), path.Dir(p.Path)+"/") + " (" + p.why + ")"
		if counts[folder]++; counts[folder] == 1 {
			folders = append(folders, folder)
		}
	}
	for _, folder := range folders {
		fmt.Fprintf(&b, "%s: %s more\n", folder, words.Plural(counts[folder], "file"))
	}
	return b.String()
}

// hostsIn names the hosts in added lines, since a package from a strange place is what a lock file can hide.
func hostsIn(lines string) string {
	var hosts []string
	address := regexp.MustCompile(`://(?:[^/@\s]*@)?([\w.-]{1,80})`)
	for line := range strings.Lines(lines) {
		if m := address.FindStringSubmatch(line); m != nil && line[0] == '+' && len(hosts) < mostListed && !slices.Contains(hosts, m[1]) {
			hosts = append(hosts, m[1])
		}
	}
	if hosts == nil {
		return ""
	}
	return "; its addresses are at " + strings.Join(hosts, ", ")
}
