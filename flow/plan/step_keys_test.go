package plan

import (
	"os"
	"strings"
	"testing"
)

func TestEveryStepKeyIsCompleteAndInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/format.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(manual), "## A step's keys")
	table, _, _ = strings.Cut(table, "\n## ")
	for i := range stepKeys {
		switch key := &stepKeys[i]; {
		case key.Help == "" || key.Type == "" && key.Keys == nil || key.read == nil || key.change == nil:
			t.Errorf("%s needs its Help, Type, read and change", key.Name)
		case findStepKey(key.Name) != key || meantKey(strings.ToUpper(key.Name)) != key:
			t.Errorf("%s is taken for another key", key.Name)
		case key.Progress && (key.holds != nil || key.proves != nil):
			t.Errorf("%s records progress, so the step cannot be held to it", key.Name)
		case !strings.Contains(table, "`"+key.Name+"`"):
			t.Errorf("docs/format.md does not list %s", key.Name)
		}
	}
}
