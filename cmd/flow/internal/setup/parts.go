package setup

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/flow/flow/cmd/flow/internal/hooks"
	"github.com/flow/flow/flow"
)

// A part is flow's share of one file. Nil bytes stand for no file.
type part interface {
	add(data []byte) ([]byte, error)
	remove(data []byte) ([]byte, error)
}

// errKept comes with a usable result: the user has their own version of something, and that stays.
var errKept = errors.New("differs from flow's, and stays as it is")

func isKept(err error) bool { return errors.Is(err, errKept) }

func (j *job) choose(p place) string {
	return p.files[max(slices.IndexFunc(p.files, j.exists), 0)]
}

// othersFiles returns the files that the other agents' set-ups may have written.
func (j *job) othersFiles() map[*file]bool {
	files := map[*file]bool{}
	for _, other := range with(slices.Clone(j.record.Agents), j.Agent, false) {
		for _, p := range j.places(other, true) {
			for _, name := range p.files {
				if f, err := j.file(name); err == nil {
					files[f] = true
				}
			}
		}
	}
	return files
}

func (j *job) addParts(ctx context.Context, firstRun bool) error {
	agent, err := flow.Open(j.plan.Dir(), flow.Actor{Name: hooks.Caller(j.Agent), Agent: true})
	if err != nil {
		return err
	}
	touched := j.othersFiles()
	for _, p := range j.places(j.Agent, slices.Contains(j.record.Prompts, j.Agent)) {
		name := j.choose(p)
		f, err := j.file(name)
		_, optional := p.part.(instructions)
		switch {
		case optional && errors.Is(err, errLeaves):
			j.note("%s %v, so it has no block about flow", name, err)
		case err != nil:
			return unusable(name, err)
		case agent.CheckWrite(ctx, j.path(f)) != nil:
			j.note("%s leads to the plan's own %s, so it stays as it is", name, f.name)
		default:
			j.noteFound(f, p.part, firstRun && !touched[f])
			touched[f] = true
			if err := j.add(f, p.part); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeParts leaves what the agents that are still set up share with this one.
func (j *job) removeParts() error {
	done := map[*file]bool{}
	for _, other := range j.record.Agents {
		for _, p := range j.places(other, true) {
			if f, err := j.file(j.choose(p)); err == nil {
				done[f] = true
			}
		}
	}
	for _, p := range j.places(j.Agent, true) {
		for _, name := range p.files {
			f, err := j.file(name)
			if err != nil && !errors.Is(err, errLeaves) {
				return unusable(name, err)
			}
			if err == nil && !done[f] {
				done[f] = true // two of its names may be links to one file
				if err := j.remove(f, p.part); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// recall tells a part what was written before.
func (j *job) recall(f *file, p part) part {
	if whole, ok := p.(wholeFile); ok {
		whole.written, j.own[f] = j.record.Written[f.name], true
		return whole
	}
	return p
}

// original returns a file as it would be without flow's part.
func (j *job) original(f *file, p part) ([]byte, error) {
	left, err := j.withoutOurs(f, p, f.new)
	if same(left, f.new) && j.record.Found[f.name] == nil {
		return left, err
	}
	return j.record.Restore[f.name].apply(left), err
}

func (j *job) add(f *file, p part) error {
	p = j.recall(f, p)
	original, _ := j.original(f, p) // add finds the same faults
	data, err := p.add(f.new)
	if isKept(err) {
		j.note("%s: %v", f.name, err)
	} else if err != nil {
		return unusable(f.name, err)
	}
	if _, whole := p.(wholeFile); whole && err == nil {
		j.record.Written[f.name] = digest(data)
	} else if !same(data, f.new) {
		left, _ := j.withoutOurs(f, p, data)
		if j.record.Restore[f.name] = newRestoration(left, original); j.record.Restore[f.name] == nil {
			delete(j.record.Restore, f.name)
		}
	}
	if _, isJSON := p.(jsonPart); isJSON {
		j.warnIfIgnored(f.name, data)
	}
	f.new = data
	return nil
}

// warnIfIgnored speaks for the agents that pass over a settings file without a word.
func (j *job) warnIfIgnored(name string, data []byte) {
	text, marked := strings.CutPrefix(string(data), bom)
	switch agent := setupOf(j.Agent); {
	case agent.rejectsComments && text != string(standard(data)):
		j.note("%s has comments or trailing commas, so %s will ignore all of it until they are taken out", name, j.Agent)
	case agent.rejectsBOM && marked:
		j.note("%s starts with a byte order mark, so %s will ignore all of it until it is saved without one", name, j.Agent)
	}
}

func (j *job) remove(f *file, p part) error {
	data, err := j.original(f, j.recall(f, p))
	if isKept(err) {
		j.note("%s: %v", f.name, err)
	} else if err != nil {
		return unusable(f.name, err)
	}
	f.new = data
	delete(j.record.Written, f.name)
	delete(j.record.Found, f.name)
	delete(j.record.Restore, f.name)
	return nil
}
