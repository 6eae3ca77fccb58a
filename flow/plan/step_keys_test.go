package plan

import (
	"strings"
	"testing"
)

func TestEveryStepKeyIsComplete(t *testing.T) {
	for i := range stepKeys {
		switch key := &stepKeys[i]; {
		case key.Help == "" || key.Type == "" && key.Keys == nil || key.read == nil || key.change == nil:
			t.Errorf("%s needs its Help, Type, read and change", key.Name)
		case findStepKey(key.Name) != key || meantKey(strings.ToUpper(key.Name)) != key:
			t.Errorf("%s is taken for another key", key.Name)
		case key.Progress && (key.holds != nil || key.proves != nil):
			t.Errorf("%s records progress, so the step cannot be held to it", key.Name)
		}
	}
}
