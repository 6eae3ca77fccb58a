package flow

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/brief"
)

const (
	keepLogs     = 200
	keepLogBytes = 1 << 30

	logPassed = "flow: passed"
	logFailed = "flow: failed: "
)

// A checkLog keeps the whole output of one `flow done` or `flow verify --update`.
type checkLog struct{ *os.File }

func (e *Engine) openLog(name string) (*checkLog, error) {
	dir, err := e.store.Dir("logs")
	if err != nil {
		return nil, err
	}
	pruneLogs(dir, keepLogs)
	f, err := createLog(dir, name)
	return &checkLog{f}, err
}

func createLog(dir, name string) (*os.File, error) {
	return os.OpenFile(filepath.Join(dir, fmt.Sprintf("%s-%s-%s.log", now().Format("20060102T150405.000"), randomID(4), name)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// path is relative to the plan's folder.
func (l *checkLog) path() string { return ".flow/logs/" + filepath.Base(l.Name()) }

// end writes the verdict as the log's last line.
func (l *checkLog) end(failed *CheckResult) error {
	verdict := logPassed
	if failed != nil {
		verdict = logFailed + strings.ReplaceAll(lineFeeds(failed.failure()), "\n", " ")
	}
	_, err := fmt.Fprintln(l, verdict)
	return err
}

func pruneLogs(dir string, keep int) {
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

// lastFailure returns the newest failed run of a wanted step that has not passed since, or nil.
// Logs are a convenience, so one that cannot be read is passed over.
func (e *Engine) lastFailure(wanted func(step string) bool) *brief.Failure {
	logs, _ := os.ReadDir(e.storePath("logs"))
	passed := map[string]bool{}
	for _, log := range slices.Backward(logs) {
		parts := strings.SplitN(strings.TrimSuffix(log.Name(), ".log"), "-", 3)
		step := parts[len(parts)-1]
		if !log.Type().IsRegular() || step != "verify" && !wanted(step) {
			continue
		}
		text := strings.TrimSuffix(logEnds(filepath.Join(e.storePath("logs"), log.Name())), "\n")
		last := strings.LastIndexByte(text, '\n') + 1
		verdict, failed := strings.CutPrefix(text[last:], logFailed)
		// The log of `flow verify` is of many steps, and its verdict names the one that failed.
		if of, _, _ := strings.Cut(strings.TrimPrefix(verdict, "the check of "), ", `"); step == "verify" && wanted(of) {
			step = of
		}
		if failed && wanted(step) && !passed[step] {
			return &brief.Failure{Verdict: verdict, Output: text[:last], Path: ".flow/logs/" + log.Name()}
		}
		passed[step] = passed[step] || verdict == logPassed
	}
	return nil
}

// logEnds reads a log, without the middle of a long one.
func logEnds(path string) string {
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
