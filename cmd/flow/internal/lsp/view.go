package lsp

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// A view is one check of a plan, with the buffers that went into it. It never changes.
type view struct {
	*flow.Preview // nil if err is set
	err           error
	plan          *livePlan
	edits         int
	open          map[string]*document // by path in the plan
	encoding      protocol.PositionEncodingKind
}

func (v *view) has(file string) bool {
	return v.err == nil && v.Plan.Exists() && v.Plan.File(file) != nil
}

func (v *view) unsaved() map[string][]byte {
	files := map[string][]byte{}
	for file, doc := range v.open {
		files[file] = doc.bytes()
	}
	return files
}

func (v *view) uri(file string) uri.URI {
	if doc := v.open[file]; doc != nil {
		return doc.uri
	}
	return withDriveOf(v.plan.first, uri.File(filepath.Join(v.plan.dir, filepath.FromSlash(file))))
}

var drive = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^file:///(\pL)(:|%3[Aa])/`)
})

// withDriveOf spells a Windows drive as the editor does. To some, C: and c%3A are two places.
func withDriveOf(known, u uri.URI) uri.URI {
	theirs, ours := drive().FindStringSubmatch(string(known)), drive().FindStringSubmatch(string(u))
	if theirs == nil || ours == nil || !strings.EqualFold(theirs[1], ours[1]) {
		return u
	}
	return uri.URI(theirs[0]) + u[len(ours[0]):]
}

// text returns a file as the editor has it, or would load it. What is no plain file of the plan is empty.
func (v *view) text(file string) *text {
	if doc := v.open[file]; doc != nil {
		return doc.text
	}
	var data []byte
	if f := v.Plan.File(file); f != nil && f.Irregular == "" {
		path := filepath.Join(v.plan.engine.Dir(), filepath.FromSlash(file))
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() <= plan.MaxFileSize {
			data, _ = os.ReadFile(path)
		}
	}
	return newText(markdown.Decode(data), v.encoding)
}

func (v *view) locations(file string, places ...plan.Pos) (all []protocol.Location) {
	if len(places) == 0 {
		return nil
	}
	text, uri := v.text(file), v.uri(file)
	for _, at := range places {
		all = append(all, protocol.Location{URI: uri, Range: text.rangeAt(at)})
	}
	return all
}
