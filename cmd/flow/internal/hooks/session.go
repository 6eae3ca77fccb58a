package hooks

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/flow/flow/revision"
)

// memory returns the file in the plan's store that remembers one thing about this session, or "" if there can be none.
func (c *call) memory(about string) string {
	const keep = 30 * 24 * time.Hour
	dir, err := revision.Open(c.plan.Dir()).Dir("sessions")
	if err != nil {
		return ""
	}
	file := filepath.Join(dir, revision.Sum([]byte(c.agent + "\x00" + c.Session + "\x00" + about)).String()[:24])
	if !exists(file) {
		entries, _ := os.ReadDir(dir) // what is not pruned now will be next time
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keep {
				_ = os.Remove(filepath.Join(dir, entry.Name()))
			}
		}
	}
	return file
}

// first reports whether this has not happened before in the session, as far as can be remembered.
func (c *call) first(what string) bool {
	f, err := os.OpenFile(c.memory(what), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if err == nil {
		_ = f.Close() // it is empty
	}
	return !errors.Is(err, fs.ErrExist)
}

// compacted reports whether Gemini CLI has summarised the conversation since the last call. It has no event
// for that (PreCompress comes before every request), but the summary shows in the transcript.
func (c *call) compacted() bool {
	if c.agent != "gemini" {
		return false
	}
	transcript, err := os.Open(c.Transcript)
	if err != nil {
		return false
	}
	defer transcript.Close()
	memory := c.memory("read " + c.Transcript)
	noted, _ := os.ReadFile(memory) // nothing, the first time
	offset, _ := strconv.ParseInt(string(noted), 10, 64)
	added, _ := io.ReadAll(io.NewSectionReader(transcript, offset, 1<<62))
	if os.WriteFile(memory, strconv.AppendInt(nil, offset+int64(len(added)), 10), 0o666) != nil {
		return false
	}
	return bytes.Contains(added, []byte("<state_snapshot>"))
}
