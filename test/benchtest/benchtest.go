// Package benchtest times each operation of a package beside the plain Go that
// it replaces. A package lists its operations in one [Table]:
//
//	func BenchmarkOps(b *testing.B) { ops.Run(b) }
//	func TestOps(t *testing.T)      { require.NoError(t, ops.Check()) }
//
// Both sides pay for one indirect call a step, a nanosecond or two, which pulls
// the ratios of the shortest operations towards 1.
package benchtest

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// A Step does an operation for the i-th time, counting from 0, and must leave
// its data at about the same size. It returns a digest of the result, such as a
// length or a sum, on which the two sides of a Row agree.
type Step func(i int) int

// A Row is one operation on one shape of data.
type Row struct {
	// Op names a method of the table's first type, a "Type.Method" or a function.
	// A step that needs several joins them: "Add+Remove".
	Op    string
	Shape string // optional
	Sizes []int  // in place of the table's
	// Setup builds data of size n. Each side has its own copy of what it changes.
	Setup func(n int) (inred, plain Step)
}

// A Table is the operations of one package.
type Table struct {
	Package string
	Types   []any    // a pointer to each exported type
	Exempt  []string // methods that only read a field, named as in Row.Op
	Sizes   []int    // smallest first
	Rows    []Row
	Forms   []Row // more rows, from [Forms]
}

func (t Table) sizes(r Row) []int {
	if r.Sizes != nil {
		return r.Sizes
	}
	return t.Sizes
}

// Run times each row as pkg=P/op=O/n=N[/shape=S]/impl=inred and impl=plain. It
// builds only the data of the rows that -bench selects.
func (t Table) Run(b *testing.B) {
	for _, r := range slices.Concat(t.Rows, t.Forms) {
		for _, n := range t.sizes(r) {
			name := fmt.Sprintf("pkg=%s/op=%s/n=%d", t.Package, r.Op, n)
			if r.Shape != "" {
				name += "/shape=" + r.Shape
			}
			b.Run(name, func(b *testing.B) {
				inred, plain := r.Setup(n)
				b.Run("impl=inred", timed(inred))
				b.Run("impl=plain", timed(plain))
			})
		}
	}
}

// warmUp keeps the side that runs first from paying alone for fresh memory.
const warmUp = 5 * time.Millisecond

// timed goes on counting where the last run stopped, as the data does.
func timed(step Step) func(*testing.B) {
	done := 0
	return func(b *testing.B) {
		i := done
		for start := time.Now(); time.Since(start) < warmUp; i++ {
			step(i)
		}
		for ; b.Loop(); i++ {
			step(i)
		}
		done = i
	}
}

const checkedSteps = 20

// Check reports each exported method that is neither in a row nor exempt, and
// each row whose two sides disagree at its smallest size.
func (t Table) Check() error {
	var errs []error
	var methods []string
	for i, v := range t.Types {
		typ, prefix := reflect.TypeOf(v), ""
		if i > 0 {
			name, _, _ := strings.Cut(typ.Elem().Name(), "[")
			prefix = name + "."
		}
		for m := range typ.NumMethod() {
			methods = append(methods, prefix+typ.Method(m).Name)
		}
	}
	for _, name := range t.Exempt {
		if !slices.Contains(methods, name) {
			errs = append(errs, fmt.Errorf("%s is exempt, but is no method", name))
		}
	}
	covered := slices.Clone(t.Exempt)
	for _, r := range slices.Concat(t.Rows, t.Forms) {
		covered = append(covered, strings.Split(r.Op, "+")...)
		inred, plain := r.Setup(t.sizes(r)[0])
		for i := range checkedSteps {
			if got, want := inred(i), plain(i); got != want {
				errs = append(errs, fmt.Errorf("%s: step %d gives %d, and plain Go %d", strings.TrimSpace(r.Op+" "+r.Shape), i, got, want))
				break
			}
		}
	}
	for _, name := range methods {
		if !slices.Contains(covered, name) {
			errs = append(errs, fmt.Errorf("%s has no row", name))
		}
	}
	return errors.Join(errs...)
}

// Bit is the digest of a truth value.
func Bit(ok bool) int {
	if ok {
		return 1
	}
	return 0
}
