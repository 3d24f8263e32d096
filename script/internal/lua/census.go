package lua

// Strings up to this length count once for each place that holds them, which is
// quicker than remembering them.
const shortString = 64

// A census adds up the memory that a script can reach. It marks tables and the
// like with its number, and keeps those that it has yet to look into in a list,
// since a chain of them can be longer than Go's stack allows.
type census struct {
	epoch   uint32
	bytes   int64
	pending []Value
	strings map[Value]bool
	chunks  map[*Chunk]bool
}

// MemoryInUse returns the bytes that the script holds. Its source and the text
// of its inputs are the caller's, and do not count.
func (t *Thread) MemoryInUse() int64 {
	t.epoch++
	c := census{epoch: t.epoch, strings: map[Value]bool{}, chunks: map[*Chunk]bool{t.script.prototype.chunk: true}}
	for i, texts := range t.texts {
		for _, s := range texts {
			if len(s) > shortString {
				c.strings[String(s)] = true
			}
		}
		c.reach(t.inputs[i])
	}
	c.reach(t.main.Value())
	c.reach(t.Value())
	for len(c.pending) > 0 {
		v := c.pending[len(c.pending)-1]
		c.pending = c.pending[:len(c.pending)-1]
		switch v.Kind() {
		case KindTable:
			c.table(v.Table())
		case KindFunction:
			c.function(v.Function())
		default:
			c.thread(v.Thread())
		}
	}
	t.steps -= int(min(c.bytes/bytesPerStep, stepsPerCheck))
	return c.bytes
}

// isNew marks an object, and reports whether it was unmarked.
func (c *census) isNew(mark *uint32) bool {
	unmarked := *mark != c.epoch
	*mark = c.epoch
	return unmarked
}

func (c *census) reach(v Value) {
	var mark *uint32
	switch v.Kind() {
	case KindString:
		n := len(v.text())
		if n > shortString {
			if c.strings[v] {
				return
			}
			c.strings[v] = true
		}
		c.bytes += int64(n)
	case KindTable:
		if tb := v.Table(); !tb.readOnly {
			mark = &tb.mark
		}
	case KindFunction:
		if fn := v.Function(); fn.native == nil || fn.extra > 0 { // or else it is shared
			mark = &fn.mark
		}
	case KindThread:
		mark = &v.Thread().mark
	}
	if mark != nil && c.isNew(mark) {
		c.pending = append(c.pending, v)
	}
}

func (c *census) table(tb *Table) {
	c.bytes += tb.size()
	if tb.Meta != nil {
		c.reach(tb.Meta.Value())
	}
	for _, v := range tb.list {
		c.reach(v)
	}
	for _, e := range tb.entries {
		c.reach(e.key)
		c.reach(e.value)
	}
}

func (c *census) function(fn *Function) {
	c.bytes += fn.size()
	if p := fn.prototype; p != nil && !c.chunks[p.chunk] {
		c.chunks[p.chunk] = true
		c.bytes += p.chunk.size
	}
	for _, u := range fn.upvalues {
		if c.isNew(&u.mark) {
			c.bytes += sizeOf[upvalue]()
			if c.reach(u.closed); u.thread != nil {
				c.reach(u.thread.Value())
			}
		}
	}
}

func (t *Thread) size() int64 {
	return sizeOf[Thread]() + bytesOf(t.stack) + bytesOf(t.frames) + bytesOf(t.open)
}

// thread also clears what finished calls have left on the stack.
func (c *census) thread(t *Thread) {
	c.bytes += t.size()
	if t.status == Dead {
		return
	}
	end := t.top
	if p := t.frame.function.prototype; p != nil {
		end = max(end, t.frame.base+p.registers)
	}
	clear(t.stack[end:])
	for _, v := range t.stack[:end] {
		c.reach(v)
	}
	for _, f := range t.frames {
		if f.function.native != nil {
			c.bytes += f.reserved
		}
	}
}
