package flow

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

const (
	keepLogs     = 200
	keepLogBytes = 1 << 30
)

// A checkLog keeps the whole output of one `flow done` or `flow verify --update`.
type checkLog struct{ *os.File }

func (e *Engine) openLog(name string) (*checkLog, error) {
	dir, err := e.store.Dir("logs")
	if err != nil {
		return nil, err
	}
	pruneLogs(dir)
	f, err := os.OpenFile(filepath.Join(dir, fmt.Sprintf("%s-%s-%s.log", now().Format("20060102T150405.000"), randomID(4), name)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	return &checkLog{f}, err
}

// path is relative to the plan's folder.
func (l *checkLog) path() string { return ".flow/logs/" + filepath.Base(l.Name()) }

// end writes the verdict as the log's last line.
func (l *checkLog) end(failed *CheckResult) error {
	verdict := "flow: passed"
	if failed != nil {
		verdict = "flow: failed: " + failed.failure()
	}
	_, err := fmt.Fprintln(l, verdict)
	return err
}

func pruneLogs(dir string) {
	logs, _ := os.ReadDir(dir)
	slices.Reverse(logs)
	var total int64
	for i, log := range logs {
		if info, err := log.Info(); err == nil {
			total += info.Size()
		}
		if i >= keepLogs-1 || total > keepLogBytes {
			_ = os.Remove(filepath.Join(dir, log.Name()))
		}
	}
}
