package command

import (
	"cmp"
	"strings"

	"github.com/inred-go/inred"
)

// Patterns can name any key, hence AllKeys.
var sortSpecs = []Spec{
	{"sort", -2, Write | DenyOOM | AllKeys, KeySpec{1, 1, 1, sortDestination}, sortKey, "Sort, SortStore", "O(n log n)"},
	{"sort_ro", -2, ReadOnly | MovableKeys | AllKeys, oneKey, sortKey, "Sort", "O(n log n)"},
}

// parseSort returns the options, and the destination if there is one.
func parseSort(p *parser, mayStore bool) (args inred.SortArgs, dst []string) {
	unsorted := false
	for p.more() {
		switch {
		case p.word("asc"):
			args.Desc = false
		case p.word("desc"):
			args.Desc = true
		case p.word("alpha"):
			args.Alpha = true
		case p.option("limit", 2):
			args.Limit, args.Offset, args.Count = true, p.int(), p.int()
		case mayStore && p.word("store"):
			dst = p.take(1)
		case p.word("by"):
			args.By = p.next()
			unsorted = unsorted || !strings.Contains(whole(args.By), "*")
		case p.word("get"):
			args.Get = append(args.Get, p.next())
		default:
			p.fail(ErrSyntax)
		}
	}
	if unsorted {
		args.By = "nosort"
	}
	return args, dst
}

func sortDestination(args []string) []string {
	_, dst := parseSort(&parser{rest: args[2:]}, true)
	return dst
}

func sortKey(c *Call) error {
	p := c.from(2)
	var err error
	args, dst := parseSort(&p, c.cmd.Flags&Write != 0)
	if c.Scripted && args.By == "nosort" {
		if kind, _ := c.typeOf(c.Args[1]); kind == inred.TypeSet { // so that a script's result does not depend on the encoding
			args.By, args.Alpha = "", true
		}
	}
	switch {
	case p.err != nil:
	case dst != nil:
		err = c.count(c.Tx.SortStore(dst[0], c.Args[1], args))
	default:
		err = c.maybeTexts(c.Tx.Sort(c.Args[1], args))
	}
	return cmp.Or(p.err, reword(err, inred.ErrNotFloat, "ERR One or more scores can't be converted into double"))
}
