package aof

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

const (
	redisSnapshot  = "dump.rdb"
	redisDirectory = "appendonlydir"
)

// A survey lists the files in a directory that hold data, by kind.
type survey struct {
	manifests, logs, snapshots []string // logs are single files, as before Redis 7
	parts                      []string
	unused                     []string // manifests of logs that have never been written to
}

func (d *directory) survey() (s survey, err error) {
	entries, err := os.ReadDir(d.root)
	for _, entry := range entries {
		name := entry.Name()
		list := &s.parts
		switch {
		case strings.HasPrefix(name, "temp-"), strings.HasPrefix(name, "._"): // Redis's unfinished files, and macOS's attributes
			continue
		case strings.HasSuffix(name, manifestSuffix):
			d.sortManifest(name, &s)
			continue
		case partName.MatchString(name):
		case strings.HasSuffix(name, ".aof"):
			list = &s.logs
		case strings.HasSuffix(name, ".rdb"):
			list = &s.snapshots
		default:
			continue
		}
		if !d.isEmpty(name) {
			*list = append(*list, name)
		}
	}
	return s, err
}

// isEmpty is false for a file that cannot be examined, so that reading it reports why.
func (d *directory) isEmpty(name string) bool {
	info, err := os.Stat(d.path(name))
	return err == nil && (info.Size() == 0 || info.IsDir())
}

func (d *directory) sortManifest(name string, s *survey) {
	switch m, err := d.readManifest(name); {
	case err != nil && !strings.HasSuffix(name, ".aof"+manifestSuffix): // another program's
	case err != nil || d.isUsed(m):
		s.manifests = append(s.manifests, name)
	default:
		s.unused = append(s.unused, name)
	}
}

func (d *directory) isUsed(m manifest) bool {
	if slices.ContainsFunc(m.parts(), func(p part) bool { return !d.isEmpty(p.name) }) {
		return true
	}
	left, err := d.readRing(m)
	return err != nil || len(left) > 0
}

// findLog sets the manifest, which stays empty in a new directory. In Redis's
// order, it takes a manifest, or else a log in a single file, or else a
// snapshot. It writes nothing, and fails rather than pass over data.
func (d *directory) findLog() error {
	found, err := d.survey()
	if err != nil {
		return err
	}
	var name string
	d.manifest = manifest{prefix: defaultPrefix}
	switch {
	case len(found.manifests) > 0:
		if name, err = d.choose(found.manifests, d.manifest.name()); err == nil {
			d.manifest, err = d.readManifest(name)
		}
	case len(found.parts) > 0:
		d.manifest.prefix = partName.FindStringSubmatch(found.parts[0])[1]
		return d.unlisted(found.parts[0])
	case d.hasRedisDirectory():
		return &DamageError{d.path(redisDirectory), 0, errors.New("this holds Redis's log, so it is the directory to open")}
	case len(found.logs) > 0:
		name, err = d.choose(found.logs, defaultPrefix)
		d.manifest = manifest{prefix: name, base: part{name, 1}}
	case len(found.snapshots) > 0:
		name, err = d.choose(found.snapshots, redisSnapshot)
		d.manifest.base = part{name, 1}
	case len(found.unused) > 0:
		d.manifest, err = d.readManifest(found.unused[0])
	}
	if err != nil {
		return err
	}
	// By invariant 2, data that is newer than the manifest means that lines of
	// the manifest are lost. To go on would remove that data.
	for _, name := range found.parts {
		if seq, kind := d.manifest.parseName(name); kind == "incr" && seq > d.manifest.lastIncr() && !d.manifest.lists(name) {
			return d.unlisted(name)
		}
	}
	return nil
}

func (d *directory) choose(names []string, usual string) (string, error) {
	switch {
	case slices.Contains(names, usual):
		return usual, nil
	case len(names) > 1:
		return "", &DamageError{d.path(names[1]), 0, fmt.Errorf("%s holds data too; move one of them away", names[0])}
	}
	return names[0], nil
}

func (d *directory) hasRedisDirectory() bool {
	inner := directory{root: d.path(redisDirectory)}
	found, _ := inner.survey() // there is usually none
	return len(found.manifests) > 0
}

func (d *directory) unlisted(name string) error {
	damage := &DamageError{File: d.path(d.manifest.name()), Err: fmt.Errorf("%s is not listed", name)}
	if info, err := os.Stat(damage.File); err == nil {
		damage.Offset = info.Size()
	}
	return damage
}

// adoptBase readies a base that no file of commands follows yet. A log in a single
// file stays where it is. A snapshot is copied, because its owner may save over it.
func (d *directory) adoptBase(sound extent) error {
	base := d.manifest.base
	if _, kind := d.manifest.parseName(base.name); kind != "" || !strings.HasSuffix(base.name, ".rdb") {
		s, err := d.resume(base, sound)
		if err != nil {
			return err
		}
		return s.Close()
	}
	// A crash after the copy must not leave it without a manifest.
	if err := d.commit(d.manifest); err != nil {
		return err
	}
	f, err := os.Open(d.path(base.name))
	if err != nil {
		return err
	}
	defer f.Close()
	m := d.manifest
	m.base = m.basePart(base.seq)
	err = d.replace(d.path(m.base.name), func(w io.Writer) error {
		_, err := io.CopyN(w, f, sound.size)
		return err
	})
	if err != nil {
		return err
	}
	return d.commit(m)
}
