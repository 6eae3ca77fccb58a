package revision

import (
	"cmp"
	"fmt"
	"slices"
)

// Record notes the files as they are on disk as a new entry of the history, and
// applies st: all or nothing. If m is the head already, only st is applied, as
// by Put, unless the head's history is damaged and m has to be stored anew.
//
// read gives a file's bytes, and is called only for files that the history
// lacks. Bytes that do not match m give a *StaleError.
func (tx *Tx) Record(m Manifest, read func(path string) ([]byte, error), e Entry, st State) error {
	if tx.writeErr != nil {
		return tx.writeErr
	}
	if m.ID() == tx.head.revision && tx.canExtendHead() {
		return tx.Put(st)
	}
	return tx.Commit(nil, m, read, e, st)
}

// canExtendHead reports whether the newest pack is undamaged, so that a revision can be appended to it.
func (tx *Tx) canExtendHead() bool {
	t := tx.headTree()
	if t == nil || tx.head.damage != nil {
		return false
	}
	damaged, _ := tx.exists(damagedMark(t.pack.number))
	return !damaged && t.pack.size >= tx.head.packs[len(tx.head.packs)-1].size
}

// pendingRevision is one revision, ready to be added to the history.
type pendingRevision struct {
	packWriter
	head headRecord // once it is committed
	tree *tree

	parent   *tree // nil if there is none that can be read
	extends  bool  // whether it goes into the parent's pack
	byDigest map[Digest]storedFile
}

// prepare reads whatever the history lacks of m, and writes nothing. e.Paths
// holds paths to list besides those in which m differs from its parent.
func (tx *Tx) prepare(m Manifest, read func(string) ([]byte, error), e Entry, intent string) (*pendingRevision, error) {
	rev := &pendingRevision{parent: tx.headTree()}
	packs := slices.Clone(tx.head.packs)
	span := packSpan{number: 1, last: -1}
	if n := len(packs) - 1; n >= 0 {
		if rev.extends = tx.canExtendHead() && packs[n].entries < tx.keep.packRevisions; rev.extends {
			span, packs = packs[n], packs[:n]
		} else {
			span.number = packs[n].number + 1
		}
	}
	rev.start = span.size

	changes, err := rev.addFiles(m, read)
	if err != nil {
		return nil, err
	}
	for _, f := range changes {
		e.Paths = append(e.Paths, f.Path)
	}
	slices.Sort(e.Paths)
	e.Paths = slices.Compact(e.Paths)
	e.Revision, e.Parent = m.ID(), tx.head.revision
	if e.Time.IsZero() {
		e.Time = tx.now()
	}
	intent = cmp.Or(intent, tx.head.intent)
	span.entries++
	stored := storedEntry{Entry: e, previous: span.last, tree: rev.tree.offset, ordinal: span.entries, intent: intent}
	span.last = rev.add(kindEntry, stored.encode())
	span.size, span.written = rev.start+int64(len(rev.buf)), tx.now().Unix()
	rev.head = headRecord{revision: e.Revision, intent: intent, packs: append(packs, span), stored: true}
	return rev, nil
}

// addFiles stores the contents and the tree of m, and returns how m differs from the parent.
func (rev *pendingRevision) addFiles(m Manifest, read func(string) ([]byte, error)) (changes []storedFile, err error) {
	var old []storedFile
	if rev.parent != nil {
		old = rev.parent.files
	}
	removeFirst := func() {
		changes, old = append(changes, storedFile{File{Path: old[0].Path}, removedFile}), old[1:]
	}
	files := make([]storedFile, len(m))
	var stale []string
	for i, f := range m {
		for len(old) > 0 && old[0].Path < f.Path {
			removeFirst()
		}
		var before *storedFile
		if len(old) > 0 && old[0].Path == f.Path {
			before, old = &old[0], old[1:]
		}
		offset, ok := rev.reuse(f, before)
		if !ok {
			data, err := read(f.Path)
			switch {
			case isNotExist(err) || err == nil && Sum(data) != f.Digest:
				stale = append(stale, f.Path)
			case err != nil:
				return nil, fmt.Errorf("recording %s: %w", f.Path, err)
			case rev.extends && before != nil:
				offset = rev.addVersion(rev.parent.pack, before.offset, data)
			default:
				offset = rev.add(kindBlob, data)
			}
		}
		files[i] = storedFile{f, offset}
		if before == nil || before.Digest != f.Digest {
			changes = append(changes, files[i])
		}
	}
	for len(old) > 0 {
		removeFirst()
	}
	if stale != nil {
		return nil, &StaleError{Paths: stale}
	}
	base := rev.parent
	if !rev.extends {
		base = nil
	}
	rev.tree = rev.addTree(base, files, changes)
	return changes, nil
}

// reuse finds f's content in the parent revision: at the same path, or anywhere
// if the path is new. A new pack gets its own copy.
func (rev *pendingRevision) reuse(f File, before *storedFile) (offset int64, ok bool) {
	if before == nil && rev.parent != nil {
		if rev.byDigest == nil {
			rev.byDigest = make(map[Digest]storedFile, len(rev.parent.files))
			for _, p := range rev.parent.files {
				rev.byDigest[p.Digest] = p
			}
		}
		if moved, ok := rev.byDigest[f.Digest]; ok {
			before = &moved
		}
	}
	if before == nil || before.Digest != f.Digest {
		return 0, false
	}
	if rev.extends {
		return before.offset, true
	}
	data, err := rev.parent.pack.content(*before)
	if err != nil {
		return 0, false
	}
	return rev.add(kindBlob, data), true
}

// appendHistory writes the revision to its pack and syncs it. It counts only once the head names it.
func (tx *Tx) appendHistory(rev *pendingRevision) error {
	// An empty head is written before the first pack, so that packs without a head always mean damage.
	if !tx.head.stored && tx.head.damage == nil {
		if err := tx.disk.Replace(headFile, headRecord{}.encode(), nil); err != nil {
			return err
		}
	}
	if err := tx.mkdirDurably(historyDir); err != nil {
		return err
	}
	number := rev.head.packs[len(rev.head.packs)-1].number
	if !rev.extends {
		_ = tx.disk.Remove(damagedMark(number))
		// If the last pack is missing, an empty file takes its place, so that the loss is still reported later.
		if len(rev.head.packs) > 1 && isNotExist(tx.pack(number-1).err) {
			_ = tx.disk.Touch(packName(number - 1))
		}
	}
	delete(tx.packs, number) // its size is about to change
	if err := tx.disk.Append(packName(number), rev.start, rev.buf); err != nil || rev.extends {
		return err
	}
	return tx.disk.SyncDir(historyDir)
}

// useNewHead updates the transaction to the revision that has just been committed, and removes expired packs.
func (tx *Tx) useNewHead(rev *pendingRevision) {
	first := rev.head.packs[0].number
	expired := len(tx.head.packs) > 0 && tx.head.packs[0].number < first
	number := rev.head.packs[len(rev.head.packs)-1].number
	rev.tree.pack = tx.pack(number)
	tx.head, tx.newest = rev.head, rev.tree
	if !rev.extends {
		_ = tx.disk.Remove(damagedMark(number - 1))
	}
	if expired || !rev.extends {
		tx.removeExpiredPacks()
	}
}
