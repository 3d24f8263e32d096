package aof

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/inred-go/inred/internal/base/atomicfile"
)

// A disk takes the writes on which durability rests, so that tests can fail them.
type disk interface {
	// open opens or creates a file for appending.
	open(path string) (file, error)
	// replace gives a path new content, whole or not at all, and syncs the directory.
	replace(path string, fill func(io.Writer) error) error
	syncDir(path string) error
	// mapRing creates a ring file and maps it, or returns nil if the system cannot.
	mapRing(path string) ([]byte, error)
}

type file interface {
	io.WriteCloser
	Sync() error
}

type osDisk struct{}

func (osDisk) open(path string) (file, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

func (osDisk) replace(path string, fill func(io.Writer) error) error {
	return atomicfile.Write(path, fill)
}

func (osDisk) syncDir(path string) error { return atomicfile.SyncDir(path) }

func (osDisk) mapRing(path string) ([]byte, error) { return mapFile(path, ringHeader+ringBytes) }

// A directory is the log's files, under lock.
type directory struct {
	disk
	root     string
	lock     *flock.Flock
	manifest manifest
	mapped   []byte // the ring
}

func lockDirectory(ctx context.Context, root string, on disk, wait bool) (*directory, error) {
	const retry = 5 * time.Millisecond
	root, err := filepath.Abs(root) // the process may change its own
	if err != nil {
		return nil, err
	}
	if err := atomicfile.MkdirAll(root); err != nil {
		return nil, err
	}
	d := &directory{disk: on, root: root, lock: flock.New(filepath.Join(root, lockName))}
	locked, err := d.lock.TryLock()
	if err == nil && !locked && wait {
		locked, err = d.lock.TryLockContext(ctx, retry)
	}
	switch {
	case locked:
		return d, nil
	case err == nil:
		return nil, fmt.Errorf("%w: %s", ErrLocked, root)
	case errors.Is(err, ctx.Err()):
		return nil, fmt.Errorf("%w: %s: %w", ErrLocked, root, err)
	}
	return nil, err
}

func (d *directory) path(name string) string { return filepath.Join(d.root, name) }

func (d *directory) readManifest(name string) (manifest, error) {
	text, err := os.ReadFile(d.path(name))
	if err != nil {
		return manifest{}, err
	}
	return parseManifest(d.path(name), string(text))
}

// readRing returns what the last process left in the log's ring, unless it closed the log.
func (d *directory) readRing(m manifest) (leftovers, error) {
	path := d.path(m.ringName())
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	left, err := parseLeftovers(content)
	if err != nil {
		return nil, &DamageError{path, 0, err}
	}
	return left, nil
}

// openRing returns nil if the system has no mappings.
func (d *directory) openRing() (_ *ring, err error) {
	if d.mapped, err = d.mapRing(d.path(d.manifest.ringName())); d.mapped == nil {
		d.removeRing()
		return nil, err
	}
	return newRing(d.mapped), nil
}

// removeRing is for when the files hold all that the ring does. So one that stays does no harm.
func (d *directory) removeRing() { _ = os.Remove(d.path(d.manifest.ringName())) }

// release unmaps the ring and unlocks the directory.
func (d *directory) release() (err error) {
	if d.mapped != nil {
		err, d.mapped = unmap(d.mapped), nil
	}
	return errors.Join(err, d.lock.Unlock())
}

// commit replaces the manifest. After an error either one may be on the disk.
func (d *directory) commit(m manifest) error {
	err := d.replace(d.path(m.name()), m.write)
	if err == nil {
		d.manifest = m
	}
	return err
}

// extend lists a new file of commands.
func (d *directory) extend() (*segment, error) {
	m := d.manifest.extended()
	f, err := d.open(d.path(m.incrPart(m.lastIncr()).name))
	if err != nil {
		return nil, err
	}
	if err := d.commit(m); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &segment{f, tip{seq: m.lastIncr()}}, nil
}

// resume cuts a file to its sound part, adds what the ring had, and opens it to go on from there.
func (d *directory) resume(p part, sound extent) (*segment, error) {
	if sound.cut {
		if err := os.Truncate(d.path(p.name), sound.size-int64(len(sound.rescued))); err != nil {
			return nil, err
		}
	}
	f, err := d.open(d.path(p.name))
	if err != nil {
		return nil, err
	}
	if len(sound.rescued) > 0 {
		_, err = f.Write(sound.rescued)
	}
	if err == nil {
		err = f.Sync() // the last process may have died with the file still in the system's cache
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &segment{f, sound.tip}, nil
}

// tidy removes what rewrites have replaced or left unfinished. What it cannot
// remove does no harm, and is tried again the next time.
func (d *directory) tidy() {
	m := d.manifest
	entries, _ := os.ReadDir(d.root)
	for _, entry := range entries {
		name := entry.Name()
		_, kind := m.parseName(name)
		temporary := strings.HasPrefix(name, m.prefix+".") && strings.HasSuffix(name, ".tmp")
		if (kind != "" || temporary) && !m.lists(name) {
			_ = os.Remove(d.path(name))
		}
	}
}
