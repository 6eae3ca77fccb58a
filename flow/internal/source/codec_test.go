package source

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/flow/flow/flow/plan"
)

// fill gives every field under v a value of its own. Booleans can differ only between rounds,
// so round says which of them are true.
func fill(t *testing.T, v reflect.Value, name string, n *int, round int) {
	*n++
	if !v.CanSet() {
		t.Fatalf("%s is not exported, so the cache cannot keep it", name)
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(fmt.Sprint(name, *n))
	case reflect.Bool:
		v.SetBool(*n>>round&1 == 1)
	case reflect.Int, reflect.Int64:
		v.SetInt(int64(*n) * 1001)
	case reflect.Float64:
		v.SetFloat(float64(*n) / 7)
	case reflect.Uint8:
		v.SetUint(uint64(*n % 256))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem(), name, n, round)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			fill(t, v.Index(i), name, n, round)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			// What is tagged is worked out by plan.Load, and no parsed file has it.
			if v.Type().Field(i).Tag.Get("cache") != "-" {
				fill(t, v.Field(i), name+"."+v.Type().Field(i).Name, n, round)
			}
		}
	default:
		t.Fatalf("%s is a %s: teach the codec and this test about it", name, v.Kind())
	}
}

// difference names the first field in which two values differ.
func difference(a, b reflect.Value, name string) string {
	switch {
	case !a.CanInterface() || reflect.DeepEqual(a.Interface(), b.Interface()):
		return ""
	case a.Kind() == reflect.Pointer && !a.IsNil() && !b.IsNil():
		return difference(a.Elem(), b.Elem(), name)
	case a.Kind() == reflect.Slice && a.Len() == b.Len():
		for i := range a.Len() {
			if found := difference(a.Index(i), b.Index(i), name); found != "" {
				return found
			}
		}
	case a.Kind() == reflect.Struct:
		for i := range a.NumField() {
			if found := difference(a.Field(i), b.Field(i), name+"."+a.Type().Field(i).Name); found != "" {
				return found
			}
		}
	}
	return name
}

func TestTheCacheKeepsEveryFieldOfAFile(t *testing.T) {
	for round := range 12 {
		var f plan.File
		fill(t, reflect.ValueOf(&f).Elem(), "File", new(int), round)
		r := &record{encoded: encode(&f)}
		if !r.decode(f.Path) {
			t.Fatal("it cannot be decoded")
		}
		if name := difference(reflect.ValueOf(&f), reflect.ValueOf(r.file), "File"); name != "" {
			t.Fatalf("%s does not survive", name)
		}
		for end := 0; end < len(r.encoded) && round == 0; end++ {
			if (&record{encoded: r.encoded[:end]}).decode(f.Path) {
				t.Fatalf("the first %d of %d bytes pass for a file", end, len(r.encoded))
			}
		}
	}
}
