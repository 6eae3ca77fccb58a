package gates

import (
	"encoding/json"
	"testing"
)

func TestTruthTables(t *testing.T) {
	// One digit for each assignment of the operands, counting up from all false.
	tables := []struct {
		name     string
		operands int
		want     string
	}{
		{"if", 1, "01"}, {"ifElse", 1, "01"}, {"NOT", 1, "10"},
		{"and", 2, "0001"}, {"Or", 2, "0111"}, {"nand", 2, "1110"}, {"nor", 2, "1000"},
		{"xor", 2, "0110"}, {"xnor", 2, "1001"},
		{"and", 3, "00000001"}, {"or", 3, "01111111"}, {"nand", 3, "11111110"}, {"nor", 3, "10000000"},
		{"xor", 3, "01101001"}, {"xnor", 3, "10010110"},
	}
	for _, table := range tables {
		gate, ok := Parse(table.name)
		if !ok || !gate.Accepts(table.operands) || gate.Accepts(0) || gate.Accepts(1) == gate.Accepts(2) {
			t.Fatalf("%s: parsed %v, or takes the wrong number of operands", table.name, ok)
		}
		for row, want := range table.want {
			operands := make([]bool, table.operands)
			for i := range operands {
				operands[i] = row>>i&1 == 1
			}
			if got := gate.Eval(operands); got != (want == '1') {
				t.Errorf("%s%v = %v", gate, operands, got)
			}
		}
	}
	if _, ok := Parse("maybe"); ok {
		t.Error(`"maybe" is a gate`)
	}
}

func decode(t *testing.T, text string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestPredicates(t *testing.T) {
	for text, want := range map[string]struct{ truthy, nonEmpty bool }{
		`false`: {false, true}, `0`: {false, true}, `-0.0`: {false, true}, `null`: {false, false}, `""`: {false, false},
		`[]`: {true, false}, `{}`: {true, false},
		`true`: {true, true}, `"false"`: {true, true}, `"0"`: {true, true}, `" "`: {true, true}, `[0]`: {true, true}, `-1`: {true, true},
	} {
		v := decode(t, text)
		if Truthy.Holds(v) != want.truthy || Falsy.Holds(v) == want.truthy || NonEmpty.Holds(v) != want.nonEmpty {
			t.Errorf("%s: truthy %v, falsy %v, nonEmpty %v", text, Truthy.Holds(v), Falsy.Holds(v), NonEmpty.Holds(v))
		}
	}
	if Truthy.Holds(json.Number("0e3")) || !Truthy.Holds(json.Number("1e999")) {
		t.Error("a json.Number is misread")
	}
	if _, ok := ParsePredicate("the tests pass"); ok {
		t.Error("a sentence is a predicate")
	}
}

func TestAMissingFieldIsNotNull(t *testing.T) {
	v := decode(t, `{"a": {"b": null, "list": [7]}}`)
	for path, want := range map[string]bool{"": true, "a.b": true, "a.list.0": true, "a.c": false, "a.b.c": false, "a.list.1": false, "a.list.-1": false} {
		if _, found := Field(v, path); found != want {
			t.Errorf("%q: found = %v", path, found)
		}
	}
	if got, _ := Field(v, "a.list.0"); got != 7.0 {
		t.Errorf("a.list.0 = %v", got)
	}
}
