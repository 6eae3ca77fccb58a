package revision

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/flow/flow/revision/internal/wire"
)

// intent is what a commit is about to do. With it, recovery can undo the commit
// up to the commit point, and finish it afterwards.
type intent struct {
	id      string
	swaps   []fileSwap
	folders []string // to create, outermost first
	records []stateWrite
}

// fileSwap is a Change as the intent holds it.
type fileSwap struct {
	path     string
	old, new *Digest // nil where there is no file

	data []byte // these two are not stored
	mode *fs.FileMode
}

// An id is the time and a random number, in hex.
const commitIDDigits = 16 + 8

func newCommitID(now time.Time) string {
	return fmt.Sprintf("%016x%08x", uint64(now.UnixNano()), rand.Uint32())
}

func commitTime(id string) (time.Time, bool) {
	if len(id) != commitIDDigits {
		return time.Time{}, false
	}
	nanos, err1 := strconv.ParseUint(id[:16], 16, 64)
	_, err2 := strconv.ParseUint(id[16:], 16, 32)
	return time.Unix(0, int64(nanos)), err1 == nil && err2 == nil
}

// workNames are the names in the work folder that one swap uses.
type workNames struct {
	staged string // the new file; after an exchange, the displaced one
	aside  string // the displaced file, when it is moved rather than exchanged
	undone string // the new file, when it is moved out again
}

func (in *intent) workNames(i int) workNames {
	s := in.swaps[i]
	name := func(role string) string {
		return workDir + "/" + keptName(in.id, strconv.Itoa(i)+role, s)
	}
	return workNames{name("s"), name("a"), name("u")}
}

func (in *intent) stagedRecord(i int) string { return fmt.Sprintf("%s/%s.%d", workDir, in.id, i) }

// planPaths lists the files and folders of the plan that the commit creates, replaces or removes.
func (in *intent) planPaths() []string {
	names := slices.Clone(in.folders)
	for _, s := range in.swaps {
		names = append(names, s.path)
	}
	return names
}

func (in *intent) encode() []byte {
	var e wire.Encoder
	e.Text(in.id)
	e.Len(len(in.swaps))
	for _, s := range in.swaps {
		e.Text(s.path)
		for _, d := range []*Digest{s.old, s.new} {
			if e.Bool(d != nil); d != nil {
				e.Raw(d[:])
			}
		}
	}
	e.Texts(in.folders)
	e.Len(len(in.records))
	for _, r := range in.records {
		e.Text(r.name)
		e.Bool(r.remove)
	}
	return wire.AppendFrame(nil, 0, kindIntent, e)
}

// decodeIntent checks every name, since a .flow can arrive in a cloned repository.
func decodeIntent(data []byte) (*intent, error) {
	d, err := wire.Unframe(data, kindIntent)
	if err != nil {
		return nil, err
	}
	digest := func() *Digest {
		if !d.Bool() {
			return nil
		}
		var sum Digest
		copy(sum[:], d.Raw(len(sum)))
		return &sum
	}
	in := &intent{id: d.Text()}
	for range d.Len() {
		in.swaps = append(in.swaps, fileSwap{path: d.Text(), old: digest(), new: digest()})
	}
	in.folders = d.Texts()
	for range d.Len() {
		in.records = append(in.records, stateWrite{name: d.Text(), remove: d.Bool()})
	}
	if _, ok := commitTime(in.id); !ok || d.Err() != nil {
		return nil, wire.ErrCorrupt
	}
	for _, name := range in.planPaths() {
		if why := pathProblem(name); why != "" {
			return nil, fmt.Errorf("path %q %s", name, why)
		}
	}
	for _, r := range in.records {
		if err := checkRecordName(r.name); err != nil {
			return nil, err
		}
	}
	return in, nil
}
