package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
)

// A schema uses only the keywords that every model's API accepts:
// one type a value, no references, unions or free-form objects.
type schema struct {
	Type        string             `json:"type"`
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`
}

// schemaOf reads a struct's tags: json (required without omitempty), about and enum.
func schemaOf(t reflect.Type) *schema {
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Bool:
		return &schema{Type: "boolean"}
	case reflect.Int:
		return &schema{Type: "integer"}
	case reflect.Slice:
		return &schema{Type: "array", Items: schemaOf(t.Elem())}
	case reflect.String:
		return &schema{Type: "string"}
	}
	object := &schema{Type: "object", Properties: map[string]*schema{}}
	for _, field := range reflect.VisibleFields(t) {
		if field.Anonymous {
			continue
		}
		name, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitempty")
		property := schemaOf(field.Type)
		property.Description, property.Enum = field.Tag.Get("about"), strings.Fields(field.Tag.Get("enum"))
		if object.Properties[name] = property; !optional {
			object.Required = append(object.Required, name)
		}
	}
	return object
}

// A jsonText is any JSON value. A schema cannot say that to every model, so it asks for a string that holds one.
type jsonText string

// UnmarshalJSON also takes the value itself, which models send as often.
func (j *jsonText) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(j))
	}
	*j = jsonText(data)
	return nil
}

// parse fills args, and refuses whatever it would otherwise have to ignore.
// A null or an empty string counts as left out, since some models give every parameter.
func (s *schema) parse(data json.RawMessage, args any) error {
	if len(bytes.TrimSpace(data)) == 0 || string(data) == "null" {
		data = []byte("{}")
	}
	if err := s.checkNames(data, "the arguments"); err != nil {
		return err
	}
	err := json.Unmarshal(data, args)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return usage("give it as the tool's schema says", "%s must be %s, not %s", lastName(wrong.Field), schemaOf(wrong.Type).Type, cutText(wrong.Value, 40))
	} else if err != nil {
		return usage("give them as the tool's schema says", "the arguments cannot be read: %v", err)
	}
	return nil
}

func lastName(path string) string {
	names := slices.DeleteFunc(strings.Split(path, "."), func(name string) bool { return strings.Trim(name, "0123456789") == "" })
	if len(names) == 0 {
		return "a value"
	}
	return names[len(names)-1]
}

func (s *schema) checkNames(data json.RawMessage, what string) error {
	hint := phrase.Of("the parameters are %s", strings.Join(slices.Sorted(maps.Keys(s.Properties)), ", "))
	var given map[string]json.RawMessage
	if json.Unmarshal(data, &given) != nil {
		return usage(hint, "%s must be an object", what)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		var text string
		var items []json.RawMessage
		switch property := s.Properties[name]; {
		case property == nil:
			return usage(hint, "there is no parameter %q", cutText(name, 100))
		case len(property.Enum) > 0 && json.Unmarshal(given[name], &text) == nil && !slices.Contains(property.Enum, text) && (text != "" || slices.Contains(s.Required, name)):
			return usage(phrase.Of("use one of %s", strings.Join(property.Enum, ", ")), "%s cannot be %q", name, cutText(text, 100))
		case property.Items != nil && property.Items.Type == "object" && json.Unmarshal(given[name], &items) == nil:
			for _, item := range items {
				if err := property.Items.checkNames(item, "each item of "+name); err != nil {
					return err
				}
			}
		}
	}
	for _, name := range s.Required {
		if given[name] == nil || string(given[name]) == "null" {
			return usage(hint, "%s is missing from %s", name, what)
		}
	}
	return nil
}

// only refuses parameters that belong to another use of the same tool. Those that every use takes are embedded or required.
func only(args any, use string, names ...string) error {
	value := reflect.ValueOf(args)
	for i := range value.NumField() {
		name, optional := strings.CutSuffix(value.Type().Field(i).Tag.Get("json"), ",omitempty")
		field := reflect.Indirect(value.Field(i))
		empty := !field.IsValid() || field.IsZero() || field.Kind() == reflect.Slice && field.Len() == 0
		if optional && !empty && !slices.Contains(names, name) {
			return usage("leave it out, or make a second call", "%s does not go with %s", name, use)
		}
	}
	return nil
}

func usage(hint phrase.Text, template string, values ...any) error {
	return flow.NewError(flow.Usage, "usage", hint, template, values...)
}
