package web

import (
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

// A field is one of a step's keys, or its boxes, with what the page needs to draw a control for it.
type field struct {
	Name     string   `json:"name"`
	Text     string   `json:"text"`
	Help     string   `json:"help,omitempty"`
	Values   []string `json:"values,omitempty"`
	RefersTo string   `json:"refers_to,omitempty"`
	List     bool     `json:"list,omitempty"`
}

// formOf puts a sketch's fields in the order in which editors offer the keys.
func formOf(texts map[string]string) (form []field) {
	for _, key := range append([]plan.Key{{Name: "boxes", List: true}}, plan.Keys(plan.StepFile)...) {
		if text, has := texts[key.Name]; has {
			form = append(form, field{Name: key.Name, Text: text, Help: key.Help, Values: key.Values, RefersTo: key.RefersTo, List: key.List})
		}
	}
	return form
}

func (r *request) search() (any, error) {
	sketch, err := r.sketch(flow.SketchOptions{Search: r.body.Text})
	if err != nil {
		return nil, err
	}
	return sketch.Found, nil
}
