package engine

import (
	"embed"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

//go:embed templates
var templates embed.FS

// templateSuffix keeps the built-in templates from being plans themselves.
const templateSuffix = ".txt"

// Templates returns the names of the built-in templates.
func Templates() (names []string) {
	entries, _ := templates.ReadDir("templates")
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func templateFiles(name string) (map[string][]byte, error) {
	if name == "" {
		name = "minimal"
	}
	files := map[string][]byte{}
	if slices.Contains(Templates(), name) {
		root := "templates/" + name
		return files, fs.WalkDir(templates, root, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[strings.TrimSuffix(file[len(root)+1:], templateSuffix)], err = templates.ReadFile(file)
			}
			return err
		})
	}
	if marked, _ := isPlan(name); !marked {
		return nil, fault.New(fault.Usage, fault.NoTemplate, phrase.Of("use %s, or the folder of a plan", strings.Join(Templates(), ", ")), "there is no template %q", name)
	}
	disk := source.NewDisk(name, filepath.Join(name, ".flow", "cache"), nil)
	p, err := plan.Load(disk)
	if err != nil {
		return nil, err
	}
	if plan.Errors(p.Diagnostics) > 0 {
		return nil, fault.New(fault.Invalid, fault.InvalidPlan, phrase.Of("`{flow check -C %s}` shows them", name), "the template in %s has errors", name)
	}
	for _, f := range p.Files {
		// The user's words and the progress belong to the other plan, and are not copied.
		if role := plan.RoleOf(f.Path); role == plan.VoiceFile || role == plan.ProgressFile || role == plan.ArchiveFile || role == plan.StepsArchive {
			continue
		}
		if files[f.Path], err = disk.Read(f.Path); err == nil && f.Step != nil {
			files[f.Path], err = unstarted(files[f.Path])
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// unstarted returns a step's file without its progress.
func unstarted(data []byte) (_ []byte, err error) {
	for _, key := range plan.Keys(plan.StepFile) {
		if !key.Progress {
			continue
		}
		if data, err = markdown.Parse(data).Delete(key.Name); err != nil {
			return nil, err
		}
	}
	doc := markdown.Parse(data)
	for _, box := range slices.Backward(doc.Boxes()) {
		if box.Ticked {
			data = markdown.Parse(data).Tick(box, false)
		}
	}
	return data, nil
}
