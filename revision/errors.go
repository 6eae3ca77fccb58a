package revision

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"
)

var (
	// ErrUnknown reports a revision that the history does not hold, or an ambiguous prefix.
	ErrUnknown = errors.New("unknown revision")
	// ErrDamaged reports history that is missing or cannot be read. The plan's files are not affected.
	ErrDamaged = errors.New("damaged history")
	// ErrInterrupted reports a commit that could be neither finished nor undone.
	// The next View or Update tries again.
	ErrInterrupted = errors.New("interrupted commit")
	// ErrNewerFormat reports a store that a newer version wrote.
	ErrNewerFormat = errors.New("newer store format")
)

// StaleError reports files that someone saved meanwhile. Nothing was changed, unless Overlaid says so.
type StaleError struct {
	Paths []string
	// Overlaid are files that were saved again while they held the commit's version. Those
	// saves stay, so they may hold part of the commit, and making it again could apply that twice.
	Overlaid []string
}

func (e *StaleError) Error() string {
	if len(e.Overlaid) > 0 {
		return "the commit was undone, but " + strings.Join(e.Overlaid, ", ") + " was saved while it held the commit's version, and may still hold part of that"
	}
	const most = 5
	list := strings.Join(e.Paths[:min(len(e.Paths), most)], ", ")
	if len(e.Paths) > most {
		list += fmt.Sprintf(" and %d more", len(e.Paths)-most)
	}
	return list + " changed meanwhile, so nothing was written: try again from the current revision"
}

// isNotExist reports whether err says that there is no such file, also because a
// file stands where one of its folders should.
func isNotExist(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func ignoreNotExist(err error) error {
	if isNotExist(err) {
		return nil
	}
	return err
}
