package agents

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"
)

// A Story is what an agent said and did in one turn, for a person to read.
type Story struct {
	Agent string `json:"agent,omitempty"`
	// Parts are the newest, oldest first. Earlier counts those that are left out.
	Parts   []Part `json:"parts,omitempty"`
	Earlier int    `json:"earlier,omitempty"`
}

// A Part is one thing that an agent said or did.
type Part struct {
	// Kind is "said", "thought", "tool", "error", or "printed" for what is no event.
	Kind string `json:"kind"`
	// For a tool, Text is the gist of its input, such as the command or the file. Output is nil until it has ended.
	Text   string  `json:"text"`
	Tool   string  `json:"tool,omitempty"`
	Output *string `json:"output,omitempty"`
	Failed bool    `json:"failed,omitempty"`

	call string
}

const (
	said, thought, toolCall, complaint, printed = "said", "thought", "tool", "error", "printed"

	mostParts, longestToolText = 500, 4 << 10
)

// Heading is the first line of an agent's transcript, which tells [Retell] how to read the rest.
func Heading(preset string) string { return "[flow: the agent is " + preset + "]\n" }

// Retell hands a transcript to its agent's reader once more. The story is empty for a log without a heading.
func Retell(log io.Reader) (s Story) {
	lines := bufio.NewReader(io.LimitReader(log, MaxMessage/4)) // flow keeps less than that
	first, _ := lines.ReadSlice('\n')
	var reader Reader
	for _, agent := range append(All(), Agent{Preset: ACP, NewDriver: NewACP}) {
		if agent.Preset != "" && string(first) == Heading(agent.Preset) {
			s.Agent, reader = agent.Preset, agent.NewDriver().Reader
		}
	}
	for r := (Report{story: &s}); reader != nil; {
		// A last line with no end is still being written.
		line, err := lines.ReadBytes('\n')
		if err != nil && strings.HasPrefix(string(line), "{") || len(line) == 0 {
			break
		}
		before := r.Problem
		if reader.Line(line, &r); r.Problem != nil && r.Problem != before {
			s.complain(r.Problem.Message)
		}
	}
	s.Parts = slices.DeleteFunc(s.Parts, func(p Part) bool { return p.Kind != toolCall && strings.TrimSpace(p.Text) == "" })
	s.Earlier = max(len(s.Parts)-mostParts, 0)
	s.Parts = s.Parts[s.Earlier:]
	workspace := regexp.MustCompile(`[^\s'"=]*[/\\]workspaces[/\\][0-9a-f]+[/\\][a-z]+-\d+[/\\]`) // which some put before every file
	for i, p := range s.Parts {
		s.Parts[i].Text = workspace.ReplaceAllString(clip(strings.TrimSpace(p.Text), MaxAnswer), "")
	}
	return s
}

// The methods below do nothing on a nil story, which is what a reader has while its agent is at work.

func (s *Story) add(kind, text string) {
	if s != nil && text != "" {
		s.Parts = append(s.Parts, Part{Kind: kind, Text: text})
	}
}

// extend is add for a text that comes in pieces.
func (s *Story) extend(kind, text string) {
	if last := s.last(); last != nil && last.Kind == kind && len(last.Text) < MaxAnswer/8 {
		last.Text += text
	} else {
		s.add(kind, text)
	}
}

// complain tells of an error once, though agents repeat it as their last message and as their result.
func (s *Story) complain(text string) {
	if last := s.last(); last != nil && last.Kind != toolCall && last.Text == text {
		last.Kind = complaint
	} else {
		s.add(complaint, text)
	}
}

func (s *Story) last() *Part {
	if s == nil || len(s.Parts) == 0 {
		return nil
	}
	return &s.Parts[len(s.Parts)-1]
}

// tool starts the call with this id, or adds to what is known of it.
func (s *Story) tool(id, name string, input any) *Part {
	if s == nil {
		return nil
	}
	i := len(s.Parts) - 1
	for i >= 0 && (s.Parts[i].Kind != toolCall || s.Parts[i].call != id) {
		i--
	}
	if i < 0 {
		i, s.Parts = len(s.Parts), append(s.Parts, Part{Kind: toolCall, call: id})
	}
	p := &s.Parts[i]
	p.Tool, p.Text = cmp.Or(p.Tool, name), cmp.Or(clip(gist(input), longestToolText), p.Text)
	return p
}

func (p *Part) end(output string, failed bool) {
	if p != nil {
		p.Output, p.Failed = new(clip(strings.TrimRight(output, "\n"), longestToolText)), failed
	}
}

// gist picks from a tool's input what says most, by the names that the agents' tools have for it.
func gist(input any) string {
	switch input := input.(type) {
	case string:
		return input
	case map[string]any:
		for _, name := range []string{"command", "cmd", "pattern", "query", "url", "file_path", "filePath", "path", "dir_path", "description", "text"} {
			if text, _ := input[name].(string); text != "" {
				return text
			}
		}
		if len(input) > 0 {
			text, _ := json.Marshal(input) // it was JSON a moment ago
			return string(text)
		}
	}
	return ""
}

// textIn returns the text of a tool's result, which is a string, or blocks that hold some.
func textIn(content any) string {
	switch content := content.(type) {
	case string:
		return content
	case map[string]any:
		return cmp.Or(textIn(content["text"]), textIn(content["content"]), textIn(content["message"]))
	case []any:
		var texts []string
		for _, block := range content {
			if text := textIn(block); text != "" {
				texts = append(texts, text)
			}
		}
		return strings.Join(texts, "\n")
	}
	return ""
}

// clip leaves out the middle of a long text.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most/2]+"\n[…]\n"+text[len(text)-most/2:], "")
}
