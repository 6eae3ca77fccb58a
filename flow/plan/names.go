package plan

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Role is what a file is to a plan. Its value is the file's usual name.
type Role string

// The roles.
const (
	WorkflowFile  Role = "WORKFLOW.md"
	GoalFile      Role = "GOAL.md"
	StandardsFile Role = "STANDARDS.md"
	RulesFile     Role = "IMPLEMENTATION.md"
	ProgressFile  Role = "PROGRESS.md"
	ArchiveFile   Role = "PROGRESS.archive.md" // also PROGRESS.archive-2.md and so on
	StepsArchive  Role = "archive/*.steps.md"
	VoiceFile     Role = "VOICE.md"
	StepFile      Role = "STEP.md"
)

const stepsFolder = "steps"

// RoleOf returns the role that a path within a plan has by its name, or "".
func RoleOf(file string) Role {
	if i := strings.LastIndexByte(file, '/'); i >= 0 {
		if strings.EqualFold(file[i+1:], string(StepFile)) {
			return StepFile
		} else if isArchivePath(file) {
			return StepsArchive
		}
		return ""
	}
	for _, role := range []Role{WorkflowFile, GoalFile, StandardsFile, RulesFile, ProgressFile, ArchiveFile, VoiceFile} {
		if strings.EqualFold(file, string(role)) {
			return role
		}
	}
	name := strings.ToLower(file)
	if name == "implement.md" {
		return RulesFile
	}
	if rest, ok := strings.CutPrefix(name, "progress.archive-"); ok && strings.TrimLeft(rest, "0123456789") == ".md" {
		return ArchiveFile
	}
	return ""
}

// Marks reports whether a file with this role makes its folder a plan.
func (r Role) Marks() bool { return r == WorkflowFile || r == GoalFile }

func stepID(file string) string { return normalID(path.Base(path.Dir(file))) }

// normalID composes accents, because macOS may store a folder's name decomposed.
func normalID(id string) string { return norm.NFC.String(id) }

// foldID is the form in which two names are one folder on macOS and Windows.
func foldID(id string) string { return strings.ToLower(normalID(id)) }

// IDProblem says why id cannot name a new step's folder on every system, or returns "".
func IDProblem(id string) string {
	stem, _, _ := strings.Cut(strings.ToUpper(id), ".")
	device := len(stem) == 4 && (stem[:3] == "COM" || stem[:3] == "LPT") && stem[3] >= '1' && stem[3] <= '9'
	switch {
	case id == "":
		return "it is empty"
	case len(id) > 200:
		return "it is longer than 200 bytes"
	case !utf8.ValidString(id) || strings.ContainsFunc(id, unicode.IsControl):
		return "it holds a control character"
	case strings.ContainsAny(id, `/\:*?"<>|`):
		return `a folder's name cannot hold any of / \ : * ? " < > |`
	case strings.Trim(id, ". ") != id || strings.TrimSpace(id) != id:
		return "it starts or ends with a dot or a space"
	case device || stem == "CON" || stem == "PRN" || stem == "AUX" || stem == "NUL":
		return "Windows keeps that name for a device"
	}
	return ""
}
