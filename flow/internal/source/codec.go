package source

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/flow/flow/flow/plan"
)

// The cache's format follows from the type plan.File, so a new field needs no code here.
// Reflection walks the type once, and files are then read and written by offset, which is as quick as code written by hand.
var fileLayout = sync.OnceValue(func() layout { return layoutOf(reflect.TypeFor[plan.File](), 0) })

var encoders = sync.Pool{New: func() any { return &encoder{} }}

func encode(f *plan.File) string {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.buf = e.buf[:0]
	fileLayout().encode(e, unsafe.Pointer(f))
	return string(e.buf)
}

func (r *record) decode(path string) bool {
	d, f := &decoder{rest: r.encoded}, &plan.File{}
	if fileLayout().decode(d, unsafe.Pointer(f)); d.failed || f.Path != path {
		return false
	}
	r.file = f
	return true
}

// A layout lists the fields of a type, with those of the structs within it.
type layout []field

type field struct {
	kind   reflect.Kind
	offset uintptr
	size   uintptr // of the field, or of one element of a slice
	typ    reflect.Type
	elem   layout // of what a slice holds, or a pointer points to
}

func layoutOf(t reflect.Type, offset uintptr) (l layout) {
	f := field{kind: t.Kind(), offset: offset, size: t.Size(), typ: t}
	switch t.Kind() {
	case reflect.Struct:
		for member := range t.Fields() {
			if member.Tag.Get("cache") != "-" {
				l = append(l, layoutOf(member.Type, offset+member.Offset)...)
			}
		}
		return l
	case reflect.Slice, reflect.Pointer:
		f.size, f.elem = t.Elem().Size(), layoutOf(t.Elem(), 0)
	case reflect.String, reflect.Int, reflect.Int64, reflect.Float64, reflect.Bool, reflect.Uint8:
	default:
		if t.Kind() != reflect.Array || t.Elem().Kind() != reflect.Uint8 {
			panic("the cache cannot hold a " + t.String())
		}
	}
	return layout{f}
}

// encode writes the value that base points to.
func (l layout) encode(e *encoder, base unsafe.Pointer) {
	for i := range l {
		f := &l[i]
		switch p := unsafe.Add(base, f.offset); f.kind {
		case reflect.String:
			e.string(*(*string)(p))
		case reflect.Int:
			e.int(*(*int)(p))
		case reflect.Int64, reflect.Float64:
			e.int64(*(*int64)(p))
		case reflect.Bool, reflect.Uint8, reflect.Array:
			e.bytes(unsafe.Slice((*byte)(p), f.size))
		case reflect.Pointer:
			if target := *(*unsafe.Pointer)(p); target == nil {
				e.int(0)
			} else {
				e.int(1)
				f.elem.encode(e, target)
			}
		case reflect.Slice:
			slice := reflect.NewAt(f.typ, p).Elem()
			e.int(slice.Len())
			for n := range uintptr(slice.Len()) {
				f.elem.encode(e, unsafe.Add(slice.UnsafePointer(), n*f.size))
			}
		}
	}
}

// decode fills the zero value that base points to.
func (l layout) decode(d *decoder, base unsafe.Pointer) {
	for i := range l {
		f := &l[i]
		switch p := unsafe.Add(base, f.offset); f.kind {
		case reflect.String:
			*(*string)(p) = d.string()
		case reflect.Int:
			*(*int)(p) = int(d.int64())
		case reflect.Int64, reflect.Float64:
			*(*int64)(p) = d.int64()
		case reflect.Bool:
			*(*bool)(p) = d.int64() == 1
		case reflect.Uint8, reflect.Array:
			d.bytes(unsafe.Slice((*byte)(p), f.size))
		case reflect.Pointer:
			if d.int64() == 1 {
				target := reflect.New(f.typ.Elem()).UnsafePointer()
				*(*unsafe.Pointer)(p) = target
				f.elem.decode(d, target)
			}
		case reflect.Slice:
			if count := d.count(); count > 0 {
				slice := reflect.NewAt(f.typ, p).Elem()
				slice.Grow(count)
				slice.SetLen(count)
				slice.SetCap(count) // files are shared, so an append must copy
				for n := range uintptr(count) {
					f.elem.decode(d, unsafe.Add(slice.UnsafePointer(), n*f.size))
				}
			}
		}
	}
}
