// Package skill holds what flow teaches a coding agent, in the Agent Skills format.
package skill

import (
	_ "embed"
	"strings"
)

var (
	//go:embed flow/SKILL.md
	work string
	//go:embed flow-interview/SKILL.md
	interview string
)

// Files returns each skill's text by its path in an agent's skills folder.
func Files() map[string]string {
	return map[string]string{"flow/SKILL.md": unix(work), "flow-interview/SKILL.md": unix(interview)}
}

// Interview returns the instructions for the opening interview, without their front matter.
func Interview() string {
	_, body, _ := strings.Cut(unix(interview), "\n---\n")
	return strings.TrimLeft(body, "\n")
}

// unix undoes what git may do to line ends in a Windows checkout.
func unix(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
