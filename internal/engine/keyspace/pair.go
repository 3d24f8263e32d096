package keyspace

import "github.com/inred-go/inred/dict"

// A Pair is two keys that one write has locked, to move or copy from one to
// the other. Both can be open at once.
type Pair struct {
	Source *Key

	name string // of the target
	hash uint64
}

// OpenPair locks two keys and opens the source. The caller must Close the pair.
func (s *Scope) OpenPair(source string, mode Mode, target string) (Pair, error) {
	for _, name := range [...]string{source, target} {
		if err := s.accepts(name, Write); err != nil {
			return Pair{}, err
		}
	}
	from, to := s.ks.hash(source), s.ks.hash(target)
	op, err := s.lock(shardBit(from)|shardBit(to), Write)
	if err != nil {
		return Pair{}, err
	}
	return Pair{op.open(from, source, mode), target, to}, nil
}

// Target opens the target, once. It must not have the name of the source.
func (p Pair) Target(mode Mode) *Key {
	op := p.Source.Op
	if op.target == nil {
		op.target = &Key{Op: op}
	}
	k := op.target
	k.open(p.hash, p.name, mode, allParts)
	// A change to either key may move the other within the table.
	k.slot, p.Source.slot = dict.Slot[Entry]{}, dict.Slot[Entry]{}
	return k
}

// Close is the Close of both keys.
func (p Pair) Close(err error) error {
	if k := p.Source.target; k != nil {
		k.finish()
		k.forget()
	}
	return p.Source.Close(err)
}
