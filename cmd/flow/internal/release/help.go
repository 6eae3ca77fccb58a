package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

// addCompletions names each script as its shell looks for it.
func addCompletions(files tree, program string) error {
	for shell, name := range map[string]string{"bash": "flow.bash", "zsh": "_flow", "fish": "flow.fish", "powershell": "flow.ps1"} {
		script, err := output("", nil, program, "completion", shell)
		if err != nil {
			return err
		}
		files["completions/"+name] = file{data: []byte(script)}
	}
	return nil
}

// addManPages makes a page of each command's --help. cobra's own generator would have
// to be linked into flow, and reads help as Markdown, in which globs and <names> are lost.
func addManPages(files tree, program, version string, date time.Time) error {
	for queue := []command{{summary: "keep the plan of a long job in Markdown, and share it safely with coding agents"}}; len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		args := append(slices.Clone(c.words), "--help")
		if c.words == nil {
			args = append(args, "--all")
		}
		help, err := output("", nil, program, args...)
		if err != nil {
			return err
		}
		page, below := c.manPage(help, version, date)
		files["man/man1/"+c.page()+".1"], queue = file{data: []byte(page)}, append(queue, below...)
	}
	return nil
}

type command struct {
	words   []string // after "flow"
	summary string
}

func (c command) page() string { return strings.Join(append([]string{"flow"}, c.words...), "-") }

var (
	// helpSection is a heading at the margin, and the indented lines under it.
	helpSection = regexp.MustCompile(`(?m)^(\S.*):\n((?:\n* .*\n)+)`)
	// helpRow is a flag or a command, and what it does.
	helpRow = regexp.MustCompile(`(?m)^ +(-\S+(?: \S+)*|\S+) +(.*)$`)
)

// manPage also returns the commands that the help lists.
func (c command) manPage(help, version string, date time.Time) (page string, below []command) {
	about, rest, _ := strings.Cut(help, "\nUsage:\n")
	parts := map[string]string{"NAME": roff(c.page()) + ` \- ` + roff(c.summary) + "\n", "DESCRIPTION": prose(about)}
	for _, section := range helpSection.FindAllStringSubmatch("Usage:\n"+rest, -1) {
		switch title, body := section[1], section[2]; title {
		case "Usage":
			parts["SYNOPSIS"] = verbatim(body)
		case "Examples", "Aliases":
			parts[strings.ToUpper(title)] = verbatim(body)
		case "Flags", "Global Flags":
			for _, row := range helpRow.FindAllStringSubmatch(body, -1) {
				parts["OPTIONS"] += fmt.Sprintf(".TP\n\\fB%s\\fR\n%s\n", roff(row[1]), roff(row[2]))
			}
		default:
			parts["COMMANDS"] += ".SS " + roff(title) + "\n"
			for _, row := range helpRow.FindAllStringSubmatch(body, -1) {
				sub := command{append(slices.Clone(c.words), row[1]), row[2]}
				parts["COMMANDS"], below = parts["COMMANDS"]+fmt.Sprintf(".TP\n.BR %s (1)\n%s\n", roff(sub.page()), roff(sub.summary)), append(below, sub)
			}
		}
	}
	if len(c.words) > 0 {
		parts["SEE ALSO"] = ".BR " + roff(command{words: c.words[:len(c.words)-1]}.page()) + " (1)\n"
	}
	page = fmt.Sprintf(".TH %s 1 %s \"flow %s\" \"flow manual\"\n.nh\n.ad l\n", roff(strings.ToUpper(c.page())), date.Format(time.DateOnly), version)
	for _, title := range []string{"NAME", "SYNOPSIS", "DESCRIPTION", "ALIASES", "COMMANDS", "OPTIONS", "EXAMPLES", "SEE ALSO"} {
		if parts[title] != "" {
			page += ".SH " + title + "\n" + parts[title]
		}
	}
	return page, below
}

// prose fills paragraphs, but for those with an indented line, whose layout means something.
func prose(text string) string {
	var paragraphs []string
	for p := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
		if p = roff(strings.Trim(p, "\n")) + "\n"; regexp.MustCompile(`(?m)^\s`).MatchString(p) {
			p = ".nf\n" + p + ".fi\n"
		}
		paragraphs = append(paragraphs, p)
	}
	return strings.Join(paragraphs, ".PP\n")
}

func verbatim(indented string) string {
	return ".nf\n" + roff(strings.ReplaceAll("\n"+indented, "\n  ", "\n")[1:]) + ".fi\n"
}

// roff keeps text as it is, so that an example can be pasted from the page into a shell.
func roff(text string) string {
	escapes := map[rune]string{'\\': `\e`, '-': `\-`, '\'': `\(aq`, '"': `\(dq`, '`': `\(ga`, '~': `\(ti`, '^': `\(ha`}
	var out strings.Builder
	for i, c := range text {
		switch {
		case c == '.' && (i == 0 || text[i-1] == '\n'):
			out.WriteString(`\&.`)
		case c > unicode.MaxASCII:
			fmt.Fprintf(&out, `\[u%04X]`, c)
		case escapes[c] != "":
			out.WriteString(escapes[c])
		default:
			out.WriteRune(c)
		}
	}
	return out.String()
}
