package hooks

import (
	"bytes"
	"io"
	"os"
	"strconv"
)

// first reports whether this has not happened before in the session, as far as can be remembered.
func (c *call) first(what string) bool {
	before, _ := c.plan.Remember(c.Session, what, "yes")
	return before == ""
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
	end, _ := transcript.Seek(0, io.SeekEnd)
	before, err := c.plan.Remember(c.Session, "read "+c.Transcript, strconv.FormatInt(end, 10))
	if err != nil {
		return false
	}
	start, _ := strconv.ParseInt(before, 10, 64) // 0, the first time
	added, _ := io.ReadAll(io.NewSectionReader(transcript, start, max(end-start, 0)))
	return bytes.Contains(added, []byte("<state_snapshot>"))
}
