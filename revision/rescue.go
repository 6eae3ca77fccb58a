package revision

import (
	"path"
	"strings"
	"time"
)

// Rescue is a version of a file that the store kept rather than lose.
type Rescue struct {
	Path   string // the file that it is a version of; only the end of a very long path
	Copy   string // where it is now, relative to the plan's folder
	Reason string
}

// Why a file was rescued. These words are part of its name.
const (
	reasonLate   = "late"
	reasonRaced  = "raced"
	reasonBefore = "before"
)

func explainRescue(reason string) string {
	switch reason {
	case reasonLate:
		return "a program wrote to the file after a commit had replaced it"
	case reasonBefore:
		return "the file changed during a commit that was then undone; the copy is the version from before that commit"
	}
	return "the file was saved during a commit that was then undone, and that save could not be put back"
}

// keptFile is a file that a commit staged or displaced. Its name holds all that is
// needed to tell whether it was written to since, so no index has to be kept up to date:
//
//	<commit id>-<slot>-<old digest>-<new digest>-<escaped path>
type keptFile struct {
	id, slot, old, new, path string
	time                     time.Time
}

// settledMark ends the name of a kept file once its commit is over, so that a formatter
// that goes by extensions leaves it alone. Its write would look like a late save.
const settledMark = "~"

// The escaped path leaves room in 255 bytes for the rest, and for a temporary name.
const maxKeptPath = 160

func keptName(id, slot string, s fileSwap) string {
	digest := func(d *Digest) string {
		if d == nil {
			return "none"
		}
		return d.short()
	}
	name := strings.ReplaceAll(strings.ReplaceAll(s.path, "%", "%25"), "/", "%2F")
	if len(name) > maxKeptPath {
		name = "..." + strings.ToValidUTF8(name[len(name)-maxKeptPath+3:], "")
	}
	return strings.Join([]string{id, slot, digest(s.old), digest(s.new), name}, "-")
}

func unescapeKept(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "%2F", "/"), "%25", "%")
}

func parseKept(name string) (keptFile, bool) {
	parts := strings.SplitN(strings.TrimSuffix(name, settledMark), "-", 5)
	if len(parts) < 5 {
		return keptFile{}, false
	}
	when, ok := commitTime(parts[0])
	return keptFile{parts[0], parts[1], parts[2], parts[3], parts[4], when}, ok
}

// hasUnknownBytes reports whether the file holds neither the old nor the new version of its commit.
func (tx *Tx) hasUnknownBytes(name string, k keptFile) (bool, error) {
	found, err := tx.readState(name)
	sum := found.digest.short()
	return found.exists && sum != k.old && sum != k.new, err
}

// writtenLate is a quicker hasUnknownBytes. It does not read a file that was last
// written clearly before its commit began, which is the usual case.
func (tx *Tx) writtenLate(name string, k keptFile) (bool, error) {
	info, err := tx.disk.Lstat(name)
	if err != nil {
		return false, ignoreNotExist(err)
	}
	tick := 20 * time.Millisecond                                  // how far a file's time can lag behind the clock
	if info.ModTime().Nanosecond()%int(10*time.Millisecond) == 0 { // FAT, exFAT, HFS+
		tick = 2 * time.Second
	}
	if info.ModTime().Add(tick).Before(k.time) {
		return false, nil
	}
	return tx.hasUnknownBytes(name, k)
}

// rescue moves a kept file to the rescued folder, where nothing expires. It does not sync the move.
func (tx *Tx) rescue(name, reason string) error {
	if err := tx.mkdirDurably(rescuedDir); err != nil {
		return err
	}
	k, _ := parseKept(path.Base(name))
	return tx.disk.Rename(name, rescuedDir+"/"+strings.Join([]string{k.id, k.slot, reason, k.path}, "-"))
}

// Rescued lists the versions that recovery or a race set aside, and the recently
// displaced files that were written to afterwards. Each is reported until its
// Copy is deleted, and none expires. A write to a file displaced longer ago is
// reported by Verify, and here once that file would have expired.
func (tx *Tx) Rescued() ([]Rescue, error) {
	entries, err := tx.disk.ReadDir(rescuedDir)
	if ignoreNotExist(err) != nil {
		return nil, err
	}
	var list []Rescue
	for _, e := range entries {
		if parts := strings.SplitN(e.Name(), "-", 4); len(parts) == 4 && len(parts[0]) == commitIDDigits {
			list = append(list, Rescue{unescapeKept(parts[3]), rescuedDir + "/" + e.Name(), explainRescue(parts[2])})
		}
	}
	late, err := tx.lateWrites(workDir, tx.writtenLate)
	return append(list, late...), err
}

// lateWrites lists the kept files in dir that were written to after their commit.
func (tx *Tx) lateWrites(dir string, isLate func(string, keptFile) (bool, error)) ([]Rescue, error) {
	entries, err := tx.disk.ReadDir(dir)
	if err != nil {
		return nil, ignoreNotExist(err)
	}
	var list []Rescue
	for _, e := range entries {
		k, ok := parseKept(e.Name())
		if !ok {
			continue
		}
		name := dir + "/" + e.Name()
		late, err := isLate(name, k)
		if err != nil {
			return list, err
		}
		if late {
			list = append(list, Rescue{unescapeKept(k.path), name, explainRescue(reasonLate)})
		}
	}
	return list, nil
}
