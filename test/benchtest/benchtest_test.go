package benchtest

import (
	"testing"

	"github.com/stretchr/testify/require"
)

type bag struct{}

func (*bag) Add()    {}
func (*bag) Len()    {}
func (*bag) Remove() {}

type cursor[T any] struct{}

func (cursor[T]) Next() {}

func TestCheck(t *testing.T) {
	agreeBelow := func(n int) (inred, plain Step) {
		return func(i int) int { return i }, func(i int) int { return min(i, n-1) }
	}
	table := Table{
		Types:  []any{new(bag), new(cursor[int])},
		Exempt: []string{"Len"},
		Sizes:  []int{checkedSteps},
		Rows:   []Row{{Op: "Add+Remove", Setup: agreeBelow}, {Op: "cursor.Next", Setup: agreeBelow}},
	}
	require.NoError(t, table.Check())

	table.Exempt = []string{"Len", "Cap"}
	table.Rows = []Row{{Op: "Add", Shape: "tiny", Sizes: []int{3}, Setup: agreeBelow}}
	require.EqualError(t, table.Check(), `Cap is exempt, but is no method
Add tiny: step 3 gives 3, and plain Go 2
Remove has no row
cursor.Next has no row`)
}
