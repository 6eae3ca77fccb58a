package revision

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/flow/flow/revision/internal/disk"
)

const storeFormat = 1

const (
	storeDir     = ".flow"
	ignoreFile   = ".flow/.gitignore"
	formatFile   = ".flow/format"
	lockFile     = ".flow/lock"
	queueFile    = ".flow/queue"
	headFile     = ".flow/head"
	historyDir   = ".flow/history"
	stateDir     = ".flow/state"
	workDir      = ".flow/work"
	intentFile   = ".flow/work/intent"
	displacedDir = ".flow/displaced"
	rescuedDir   = ".flow/rescued"

	// syncedMark in a folder says that the folder itself has reached the disk.
	syncedMark = ".synced"
)

// Kinds of frame.
const (
	kindHead   = 'H'
	kindIntent = 'I'
	kindEntry  = 'E'
	kindTree   = 'T'
	kindBlob   = 'B'
	kindDelta  = 'D'
)

// layout is what lies directly in .flow.
type layout struct {
	names    map[string]bool // relative to the plan's folder; nil without a .flow
	formatOK bool
}

// inspect lists .flow. It fails if .flow has a newer format, or holds anything but files and folders.
func (s *folder) inspect() (layout, error) {
	info, err := s.disk.Lstat(storeDir)
	if err != nil {
		return layout{}, ignoreNotExist(err)
	}
	if !info.IsDir() {
		return layout{}, fmt.Errorf("%s is a symlink or a file, not flow's own folder: move it away", s.osPath(storeDir))
	}
	entries, err := s.disk.ReadDir(storeDir)
	if err != nil {
		return layout{}, ignoreNotExist(err)
	}
	l := layout{names: make(map[string]bool, len(entries))}
	for _, e := range entries {
		name := storeDir + "/" + e.Name()
		if !e.IsDir() && !e.Type().IsRegular() {
			return layout{}, fmt.Errorf("%s is a symlink or a device, which flow never puts there: delete it", s.osPath(name))
		}
		l.names[name] = true
	}
	data, err := disk.ReadFile(s.disk, formatFile)
	if err != nil {
		return l, ignoreNotExist(err)
	}
	line, _, _ := strings.Cut(string(data), "\n")
	format, _ := strconv.ParseUint(strings.TrimSpace(line), 10, 64)
	if format > storeFormat {
		return layout{}, fmt.Errorf("%w: %s has format %d and this flow reads format %d: upgrade flow",
			ErrNewerFormat, s.osPath(storeDir), format, storeFormat)
	}
	l.formatOK = format == storeFormat
	return l, nil
}

// create makes .flow and its fixed files. It needs no lock, since every process writes the same bytes.
func (s *folder) create() error {
	l, err := s.inspect()
	if err == nil && l.names == nil {
		err = s.mkdir(storeDir)
	}
	if err == nil && !l.names[ignoreFile] {
		err = s.disk.Replace(ignoreFile, []byte("*\n"), nil)
	}
	if err == nil && !l.formatOK {
		err = s.disk.Replace(formatFile, fmt.Appendln(nil, storeFormat), nil)
	}
	return err
}

// Dir makes sure that the store exists and returns the path of .flow/<name>,
// created, for things that need no atomicity. The caller prunes it. Dir takes
// no lock, and may be called inside View or Update.
func (s *Store) Dir(name string) (string, error) {
	if err := CheckPath(name); err != nil {
		return "", err
	}
	top, _, _ := strings.Cut(strings.ToLower(name), "/")
	own := []string{formatFile, lockFile, queueFile, headFile, historyDir, stateDir, workDir, displacedDir, rescuedDir}
	if top[0] == '.' || slices.Contains(own, storeDir+"/"+top) {
		return "", fmt.Errorf("%s/%s belongs to the store: choose another name", storeDir, top)
	}
	if err := s.create(); err != nil {
		return "", err
	}
	dir := storeDir + "/" + name
	missing, err := s.missingFolders(dir + "/")
	if err != nil {
		return "", err
	}
	for _, m := range missing {
		if err := s.mkdir(m); err != nil {
			return "", err
		}
	}
	return s.osPath(dir), nil
}

func (s *folder) osPath(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

func (s *folder) mkdir(dir string) error {
	if err := s.disk.Mkdir(dir); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func (s *folder) exists(name string) (bool, error) {
	_, err := s.disk.Lstat(name)
	return err == nil, ignoreNotExist(err)
}

// mkdirDurably makes a folder of the store that will survive a power cut. It checks for syncedMark
// and not for the folder, because the process that made the folder may have been killed before the sync.
func (s *folder) mkdirDurably(dir string) error {
	mark := dir + "/" + syncedMark
	if ok, err := s.exists(mark); ok || err != nil {
		return err
	}
	if dir != storeDir {
		if err := s.mkdirDurably(path.Dir(dir)); err != nil {
			return err
		}
	}
	if err := s.mkdir(dir); err != nil {
		return err
	}
	if err := s.disk.SyncDir(path.Dir(dir)); err != nil {
		return err
	}
	return s.disk.Touch(mark)
}

// syncFolders syncs, once each, the folders that hold the named files.
func (s *folder) syncFolders(names []string) error {
	dirs := map[string]bool{}
	for _, name := range names {
		dirs[path.Dir(name)] = true
	}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		if err := ignoreNotExist(s.disk.SyncDir(dir)); err != nil {
			return err
		}
	}
	return nil
}
