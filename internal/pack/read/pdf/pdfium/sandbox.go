package pdfium

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"reflect"
	"strings"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
)

// A sandbox is one instance of PDFium, whose C functions are called by name.
// go-pdfium's own wrappers allocate on both sides at each call, which is too slow
// for every glyph, and hide whether two handles are of one object.
//
// Every argument and result is an int or a pointer. After a call has failed, err
// is set and all later ones return 0, so callers check once, at the end.
type sandbox struct {
	instance  pdfium.Pdfium
	lookUp    reflect.Value
	memory    guestMemory
	functions map[string]guestFunction
	strings   map[string]int
	stack     [10]uint64
	out       int // scratchBytes in which functions return their values
	err       error
}

const (
	scratchBytes = 256
	// maxStringBytes bounds a title, a comment or the value of a field.
	maxStringBytes = 4 << 20
)

type guestFunction interface {
	CallWithStack(ctx context.Context, stack []uint64) error
}

type guestMemory interface {
	Read(offset, size uint32) ([]byte, bool)
}

type fileAccessor interface {
	CreateFileAccessReader(size int64, reader io.ReadSeeker) (access *uint64, index *uint32, err error)
}

var errMemory = errors.New("PDFium has run out of memory")

// newSandbox needs reflection because go-pdfium exports the module, but not its type.
func newSandbox(instance pdfium.Pdfium) *sandbox {
	module := reflect.ValueOf(instance.GetImplementation()).Elem().FieldByName("Module")
	s := &sandbox{instance: instance, lookUp: module.MethodByName("ExportedFunction"), functions: map[string]guestFunction{}, strings: map[string]int{}}
	s.memory, _ = reflect.TypeAssert[guestMemory](module.MethodByName("Memory").Call(nil)[0])
	s.out = s.allocate(scratchBytes)
	return s
}

func (s *sandbox) call(name string, args ...int) int {
	if s.err != nil {
		return 0
	}
	function, known := s.functions[name]
	if !known {
		if function, known = reflect.TypeAssert[guestFunction](s.lookUp.Call([]reflect.Value{reflect.ValueOf(name)})[0]); !known {
			panic("PDFium has no function " + name)
		}
		s.functions[name] = function
	}
	for i, arg := range args {
		s.stack[i] = uint64(uint32(arg))
	}
	if s.err = function.CallWithStack(context.Background(), s.stack[:]); s.err != nil {
		return 0
	}
	return int(int32(s.stack[0]))
}

// is calls a function that returns true or false.
func (s *sandbox) is(name string, args ...int) bool { return s.call(name, args...) > 0 }

// bytes returns a view of PDFium's memory, which is valid until the next call.
func (s *sandbox) bytes(pointer, size int) []byte {
	view, ok := s.memory.Read(uint32(pointer), uint32(size))
	if !ok || pointer == 0 {
		s.fail(errMemory)
		return make([]byte, size)
	}
	return view
}

func (s *sandbox) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// allocate returns memory that is zeroed.
func (s *sandbox) allocate(size int) int {
	pointer := s.call("malloc", size)
	clear(s.bytes(pointer, size))
	return pointer
}

// constant returns a C string that lives as long as the sandbox.
func (s *sandbox) constant(text string) int {
	if s.strings[text] == 0 {
		s.strings[text] = s.allocate(len(text) + 1)
		copy(s.bytes(s.strings[text], len(text)), text)
	}
	return s.strings[text]
}

// slot returns the place of the nth value that a function is to return.
func (s *sandbox) slot(n int) int { return s.out + 8*n }

func (s *sandbox) integer(n int) int {
	return int(int32(binary.LittleEndian.Uint32(s.bytes(s.slot(n), 4))))
}

func (s *sandbox) float(n int) float32 { return math.Float32frombits(uint32(s.integer(n))) }

func (s *sandbox) double(n int) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(s.bytes(s.slot(n), 8)))
}

// floats returns a struct of up to six floats that a function wrote to out.
func (s *sandbox) floats() (values [6]float32) {
	view := s.bytes(s.out, 4*len(values))
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(view[4*i:]))
	}
	return values
}

// buffer calls a function whose last two arguments are a buffer and its size, and
// which returns the size that it needs.
func (s *sandbox) buffer(name string, args ...int) []byte {
	size := s.call(name, append(args, 0, 0)...)
	if size <= 0 || size > maxStringBytes {
		return nil
	}
	pointer := s.allocate(size)
	defer s.call("free", pointer)
	s.call(name, append(args, pointer, size)...)
	return append([]byte(nil), s.bytes(pointer, size)...)
}

// text is buffer for a function that gives UTF-16.
func (s *sandbox) text(name string, args ...int) string {
	data := s.buffer(name, args...)
	codes := make([]uint16, len(data)/2)
	for i := range codes {
		codes[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	return strings.TrimRight(string(utf16.Decode(codes)), "\x00")
}

// IsAbort reports whether err is that PDFium stopped itself, as it does when
// its memory runs out. wazero exports no value to compare with.
func IsAbort(err error) bool {
	return errors.Is(err, errMemory) || strings.Contains(err.Error(), "wasm error: unreachable")
}
