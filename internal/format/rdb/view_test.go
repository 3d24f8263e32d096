package rdb_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/engine/value"
	. "github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/hash"
	"github.com/inred-go/inred/internal/types/list"
	"github.com/inred-go/inred/internal/types/set"
	"github.com/inred-go/inred/internal/types/streams"
	"github.com/inred-go/inred/internal/types/zset"
	"github.com/inred-go/inred/stream"
	"github.com/inred-go/inred/test/redistest"
)

// An extension is kept as bytes, whatever its kind.
type extension struct {
	kind Extension
	data string
}

func (x extension) Encode(e *Encoder) error {
	e.Extension(x.kind, x.data)
	return nil
}

func decode(d *Decoder, t Type) Object {
	if t == TypeExtension {
		return extension{d.Extension(), string(d.Rest())}
	}
	return value.Decoder(new(value.DefaultLimits()))(d, t)
}

func dump(v Value) []byte {
	e := NewEncoder(0)
	invariants.Must(v.Encode(e))
	return e.Dump()
}

func hasFieldTTLs(rec Record) bool {
	h, ok := rec.Object.(value.Expiring)
	return ok && h.NextDeadline() != 0
}

// contents is a key as commands show it, whether it is ours or a server's.
type contents struct {
	Type     string
	Deadline int64
	Lines    []string
}

func line(parts ...any) string { return strings.TrimSuffix(fmt.Sprintln(parts...), "\n") }

func readAll(src io.Reader, o Options) (records []Record, err error) {
	o.Decode = decode
	for r := NewReader(src, o); ; {
		rec, err := r.Next()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return nil, err
		}
		kept := *rec
		kept.Key, kept.Data = strings.Clone(rec.Key), strings.Clone(rec.Data)
		records = append(records, kept)
	}
}

func mustRead(t testing.TB, file []byte) []Record {
	t.Helper()
	records, err := readAll(bytes.NewReader(file), Options{})
	require.NoError(t, err)
	return records
}

func writeAll(t testing.TB, records []Record) []byte {
	t.Helper()
	var file bytes.Buffer
	w := NewWriter(&file, Header{Keys: len(records), FieldTTLs: slices.ContainsFunc(records, hasFieldTTLs)})
	for i := range records {
		require.NoError(t, w.Write(&records[i]))
	}
	require.NoError(t, w.Close())
	require.EqualValues(t, file.Len(), w.Offset())
	return file.Bytes()
}

func viewAll(records []Record) map[string]contents {
	all := map[string]contents{}
	for _, rec := range records {
		c := viewOf(rec.Value)
		c.Deadline = rec.Deadline
		all[rec.Key] = c
	}
	return all
}

func viewOf(v Value) (c contents) {
	switch o := v.Object.(type) {
	case nil:
		c.Type, c.Lines = "string", []string{v.Data}
	case extension:
		c.Type, c.Lines = map[Extension]string{Bloom: "bloom", GoValue: "value"}[o.kind], []string{o.data}
	case *list.List:
		c.Type, c.Lines = "list", o.Range(0, -1)
	case *set.Set:
		c.Type, c.Lines = "set", slices.Sorted(o.All())
	case *zset.SortedSet:
		c.Type = "zset"
		for member, score := range o.All() {
			c.Lines = append(c.Lines, line(member, score))
		}
	case *hash.Hash:
		c.Type = "hash"
		for field, value := range o.All() {
			c.Lines = append(c.Lines, line(field, value, o.Deadline(field)))
		}
		slices.Sort(c.Lines)
	case *streams.Stream:
		c.Type, c.Lines = "stream", streamLines(o.FullInfo(time.Time{}, 0))
	}
	return c
}

func streamLines(s stream.FullInfo) []string {
	lines := []string{line(s.Length, s.LastID, s.MaxDeletedID, s.EntriesAdded, s.FirstID)}
	for _, e := range s.Entries {
		lines = append(lines, line(e.ID, e.Fields))
	}
	for _, g := range s.Groups {
		lines = append(lines, line(g.Name, g.LastDeliveredID, g.EntriesRead, g.Lag))
		for _, p := range g.PendingEntries {
			lines = append(lines, line(p.ID, p.Consumer, p.DeliveredAt.UnixMilli(), p.Deliveries))
		}
		for _, c := range g.Members {
			lines = append(lines, line(c.Name, c.SeenAt.UnixMilli(), c.Pending), line("active", max(-1, c.ActiveAt.UnixMilli())))
		}
	}
	return lines
}

// withoutActiveTimes drops what a server loses by reading version 10.
func withoutActiveTimes(all map[string]contents) map[string]contents {
	for key, c := range all {
		c.Lines = slices.DeleteFunc(c.Lines, func(l string) bool { return c.Type == "stream" && strings.HasPrefix(l, "active ") })
		all[key] = c
	}
	return all
}

func viewServer(s *redistest.Server) map[string]contents {
	all := map[string]contents{}
	for _, key := range s.Do("KEYS", "*").Strings() {
		c := contents{Type: s.Do("TYPE", key).Text, Deadline: max(0, s.Do("PEXPIRETIME", key).Int)}
		switch c.Type {
		case "string":
			c.Lines = []string{s.Do("GET", key).Text}
		case "list":
			c.Lines = s.Do("LRANGE", key, "0", "-1").Strings()
		case "set":
			c.Lines = slices.Sorted(slices.Values(s.Do("SMEMBERS", key).Strings()))
		case "zset":
			for pair := range slices.Chunk(s.Do("ZRANGE", key, "0", "-1", "WITHSCORES").Strings(), 2) {
				score, _ := strconv.ParseFloat(pair[1], 64)
				c.Lines = append(c.Lines, line(pair[0], score))
			}
		case "hash":
			fields, values := s.Do("HKEYS", key).Strings(), s.Do("HVALS", key).Strings()
			for i, at := range s.Do(append([]string{"HPEXPIRETIME", key, "FIELDS", strconv.Itoa(len(fields))}, fields...)...).Items {
				c.Lines = append(c.Lines, line(fields[i], values[i], at.Int))
			}
			slices.Sort(c.Lines)
		case "stream":
			c.Lines = replyLines(s.Do("XINFO", "STREAM", key, "FULL", "COUNT", "0"))
		}
		all[key] = c
	}
	return all
}

func field(r redistest.Reply, name string) redistest.Reply {
	for pair := range slices.Chunk(r.Items, 2) {
		if pair[0].Text == name {
			return pair[1]
		}
	}
	panic("no field " + name)
}

func fieldLine(r redistest.Reply, names ...string) string {
	var parts []any
	for _, name := range names {
		if f := field(r, name); f.Kind == redistest.Nil {
			parts = append(parts, stream.Unknown)
		} else {
			parts = append(parts, f.Text)
		}
	}
	return line(parts...)
}

func replyLines(s redistest.Reply) []string {
	lines := []string{fieldLine(s, "length", "last-generated-id", "max-deleted-entry-id", "entries-added", "recorded-first-entry-id")}
	for _, e := range field(s, "entries").Items {
		lines = append(lines, line(e.Items[0].Text, e.Items[1].Strings()))
	}
	for _, g := range field(s, "groups").Items {
		lines = append(lines, fieldLine(g, "name", "last-delivered-id", "entries-read", "lag"))
		for _, p := range field(g, "pending").Items {
			lines = append(lines, strings.Join(p.Strings(), " "))
		}
		for _, c := range field(g, "consumers").Items {
			lines = append(lines, fieldLine(c, "name", "seen-time", "pel-count"), "active "+fieldLine(c, "active-time"))
		}
	}
	return lines
}
