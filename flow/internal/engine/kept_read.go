package engine

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/flow/flow/flow/internal/agents"
	"github.com/flow/flow/flow/internal/fault"
)

const keptFolder = ".flow/run/evidence/"

// record finds a file or a folder below one of these folders of the plan, with no symbolic link on the way.
// info is nil if there is none.
func (e *Engine) record(file string, folders ...string) (full string, info fs.FileInfo) {
	below := false
	for _, folder := range folders {
		below = below || strings.HasPrefix(file, folder)
	}
	if !below || !fs.ValidPath(file) || strings.ContainsAny(file, `\:`) {
		return "", nil
	}
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if info, err := os.Lstat(filepath.Join(e.dir, filepath.FromSlash(folder))); err != nil || !info.IsDir() {
			return "", nil
		}
	}
	full = filepath.Join(e.dir, filepath.FromSlash(file))
	info, _ = os.Lstat(full)
	return full, info
}

// KeptFiles returns the paths of the files that are kept in the folder of one turn, such as a verdict's source.
func (e *Engine) KeptFiles(folder string) (paths []string) {
	full, info := e.record(folder, keptFolder)
	if info == nil || !info.IsDir() {
		return nil
	}
	files, _ := os.ReadDir(full)
	for _, file := range files {
		if file.Type().IsRegular() {
			paths = append(paths, folder+"/"+file.Name())
		}
	}
	return paths
}

// ReadKept returns a file that a role left in FLOW_EVIDENCE. It reads no other file, and follows no symbolic link.
func (e *Engine) ReadKept(file string) ([]byte, error) {
	full, info := e.record(file, keptFolder)
	if info == nil || !info.Mode().IsRegular() {
		return nil, fault.New(fault.Usage, fault.NoLog, "only the newest are kept, and only in the clone where the step ran", "%q is not a file that a role left here", file)
	}
	data, err := os.ReadFile(full)
	return data, fault.Wrap(err)
}

// A Transcript is a log, and what its agent said and did. Parts is nil for any other log.
type Transcript struct {
	// Text is what [Engine.ReadLog] gives.
	Text string `json:"text"`
	agents.Story
}

// ReadTranscript is [Engine.ReadLog], with an agent's events put into words.
func (e *Engine) ReadTranscript(file string) (*Transcript, error) {
	text, err := e.ReadLog(file)
	if err != nil {
		return nil, err
	}
	log, err := os.Open(filepath.Join(e.dir, filepath.FromSlash(file)))
	if err != nil {
		return nil, fault.Wrap(err)
	}
	defer log.Close()
	return &Transcript{text, agents.Retell(log)}, nil
}
