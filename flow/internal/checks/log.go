package checks

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/words"
)

const (
	keepLogs     = 200
	keepLogBytes = 1 << 30

	// LogPassed and LogFailed start the last line of a log.
	LogPassed = "flow: passed"
	LogFailed = "flow: failed: "
)

// A Log keeps the whole output of one `flow done` or `flow verify --update`.
type Log struct{ *os.File }

// OpenLog starts a log in dir, and removes the oldest there.
func OpenLog(dir, name string) (*Log, error) {
	PruneLogs(dir, keepLogs)
	f, err := CreateLog(dir, name)
	return &Log{f}, err
}

// CreateLog makes a file whose name sorts by its time. Only its owner can read it, since commands print secrets.
func CreateLog(dir, name string) (*os.File, error) {
	return os.OpenFile(filepath.Join(dir, fmt.Sprintf("%s-%s-%s.log", time.Now().UTC().Format("20060102T150405.000"), words.RandomID(4), name)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// Path is relative to the plan's folder.
func (l *Log) Path() string { return ".flow/logs/" + filepath.Base(l.Name()) }

// End writes the verdict as the log's last line.
func (l *Log) End(failed *Result) error {
	verdict := LogPassed
	if failed != nil {
		verdict = LogFailed + strings.ReplaceAll(words.LineFeeds(Describe(failed)), "\n", " ")
	}
	_, err := fmt.Fprintln(l, verdict)
	return err
}

// PruneLogs makes room for one more log, so that dir has at most keep of them and 1 GiB.
func PruneLogs(dir string, keep int) {
	logs, _ := os.ReadDir(dir)
	slices.Reverse(logs)
	var total int64
	for i, log := range logs {
		if info, err := log.Info(); err == nil {
			total += info.Size()
		}
		if i >= keep-1 || total > keepLogBytes {
			_ = os.Remove(filepath.Join(dir, log.Name()))
		}
	}
}

// LogEnds reads a log, without the middle of a long one.
func LogEnds(path string) string {
	const end = 32 << 10
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return ""
	}
	data := make([]byte, min(info.Size(), 2*end))
	half := len(data) / 2
	if _, err := f.ReadAt(data[:half], 0); err != nil {
		return ""
	}
	if _, err := f.ReadAt(data[half:], info.Size()-int64(len(data)-half)); err != nil {
		return ""
	}
	return string(data)
}
