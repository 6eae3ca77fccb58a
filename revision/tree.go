package revision

import (
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/revision/internal/wire"
)

// storedFile is a file of a revision, and where in the pack its content lies.
type storedFile struct {
	File
	offset int64 // removedFile in a list of changes
}

const removedFile = -1

// tree is a revision's manifest as a pack holds it: a frame that lists either
// every file, or the changes since an earlier tree.
type tree struct {
	pack       *pack
	offset     int64
	files      []storedFile
	replayCost int // frames and changes to go through before a full list is reached
}

func (t *tree) manifest() Manifest {
	m := make(Manifest, len(t.files))
	for i, f := range t.files {
		m[i] = f.File
	}
	return m
}

func (t *tree) find(path string) (storedFile, bool) {
	i, ok := slices.BinarySearchFunc(t.files, path, func(f storedFile, path string) int { return strings.Compare(f.Path, path) })
	if !ok {
		return storedFile{}, false
	}
	return t.files[i], true
}

func encodeTree(base int64, files []storedFile) []byte {
	e := make(wire.Encoder, 0, 16+64*len(files))
	e.Int(base)
	e.Len(len(files))
	for _, f := range files {
		e.Text(f.Path)
		e.Int(f.offset)
		if f.offset != removedFile {
			e.Raw(f.Digest[:])
		}
	}
	return e
}

func (p *pack) treeFrame(offset int64) (base int64, files []storedFile, err error) {
	frame, err := p.frame(offset, kindTree)
	if err != nil {
		return 0, nil, err
	}
	d := wire.NewDecoder(frame.Payload)
	base = d.Int()
	files = make([]storedFile, d.Len())
	for i := range files {
		f := &files[i]
		if f.Path, f.offset = d.Text(), d.Int(); f.offset != removedFile {
			copy(f.Digest[:], d.Raw(len(f.Digest)))
		}
	}
	if d.Err() != nil || base >= offset {
		return 0, nil, corruptAt(offset)
	}
	return base, files, nil
}

func (p *pack) tree(offset int64) (*tree, error) {
	t := &tree{pack: p, offset: offset}
	changed := map[string]storedFile{}
	for {
		base, files, err := p.treeFrame(offset)
		if err != nil {
			return nil, err
		}
		if base < 0 {
			t.files = overlayFiles(files, changed)
			return t, nil
		}
		for _, f := range files {
			if _, newer := changed[f.Path]; !newer {
				changed[f.Path] = f
			}
		}
		offset, t.replayCost = base, t.replayCost+1+len(files)
	}
}

func overlayFiles(files []storedFile, changed map[string]storedFile) []storedFile {
	if len(changed) == 0 {
		return files
	}
	out := make([]storedFile, 0, len(files)+len(changed))
	for _, path := range slices.Sorted(maps.Keys(changed)) {
		for len(files) > 0 && files[0].Path <= path {
			if files[0].Path != path {
				out = append(out, files[0])
			}
			files = files[1:]
		}
		if f := changed[path]; f.offset != removedFile {
			out = append(out, f)
		}
	}
	return append(out, files...)
}

// addTree stores files, which differ from parent by changes. A full list is
// written once the changes would add a sixteenth to the work of reading one,
// which bounds both the time to load a tree and the bytes per revision.
func (w *packWriter) addTree(parent *tree, files, changes []storedFile) *tree {
	if parent != nil {
		if replayCost := parent.replayCost + 1 + len(changes); replayCost <= max(16, len(files)/16) {
			return &tree{offset: w.add(kindTree, encodeTree(parent.offset, changes)), files: files, replayCost: replayCost}
		}
	}
	return &tree{offset: w.add(kindTree, encodeTree(-1, files)), files: files}
}
