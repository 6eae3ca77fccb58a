package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// headline shortens text to what fits on one line of a table.
func headline(text string) string {
	const most = 72
	line, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if runes := []rune(line); len(runes) > most || rest != "" {
		return strings.TrimSpace(string(runes[:min(len(runes), most)])) + "…"
	}
	return line
}

// inOneLine keeps the start of a long text.
func inOneLine(text string) string {
	const most = 300
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > most {
		line = append(slices.Clip(line[:most]), '…')
	}
	return string(line)
}

func timeText(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func someOf(ids []string) string {
	const most = 12
	if len(ids) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(ids[:most], ", "), len(ids)-most)
	}
	return strings.Join(ids, ", ")
}

func shortCommit(id string) string { return id[:min(len(id), 10)] }

func who(name string, agent bool) string {
	if agent {
		return name + " (agent)"
	}
	return name
}

func countText(n int64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e4:
		return fmt.Sprintf("%dk", n/1e3)
	}
	return fmt.Sprint(n)
}

func durationText(seconds float64) string {
	if seconds < 10 {
		return strings.TrimSuffix(fmt.Sprintf("%.1f", seconds), ".0") + "s"
	}
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}
