package aof

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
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

// A directory is the log's files, under lock.
type directory struct {
	disk
	root     string
	lock     *flock.Flock
	manifest manifest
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

// readManifest leaves the manifest empty in a new directory.
func (d *directory) readManifest() error {
	path := d.path(manifestName)
	text, err := os.ReadFile(path)
	if err == nil {
		d.manifest, err = parseManifest(path, string(text))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// By invariant 2, data that is newer than the manifest means that lines of
	// the manifest are lost. To go on would remove that data.
	entries, err := os.ReadDir(d.root)
	for _, entry := range entries {
		match := partName.FindStringSubmatch(entry.Name())
		if match == nil || d.manifest.lists(entry.Name()) {
			continue
		}
		seq, _ := strconv.ParseInt(match[1], 10, 64) // saturates
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if info.Size() > 0 && (len(text) == 0 || (match[2] == "incr" && seq > d.manifest.lastIncr())) {
			return &DamageError{path, int64(len(text)), fmt.Errorf("%s is not listed", entry.Name())}
		}
	}
	return err
}

// commit replaces the manifest. After an error either one may be on the disk.
func (d *directory) commit(m manifest) error {
	err := d.replace(d.path(manifestName), m.write)
	if err == nil {
		d.manifest = m
	}
	return err
}

// extend lists a new file of commands.
func (d *directory) extend() (*segment, error) {
	m := d.manifest.extended()
	f, err := d.open(d.path(incrPart(m.lastIncr()).name))
	if err != nil {
		return nil, err
	}
	if err := d.commit(m); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &segment{file: f}, nil
}

// resume cuts a file of commands to its sound part, and opens it to go on from there.
func (d *directory) resume(p part, sound extent) (*segment, error) {
	if sound.torn > 0 {
		if err := os.Truncate(d.path(p.name), sound.size); err != nil {
			return nil, err
		}
	}
	f, err := d.open(d.path(p.name))
	if err != nil {
		return nil, err
	}
	// The last process may have died with this still in the system's cache.
	if err := f.Sync(); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &segment{file: f, seal: sound.seal}, nil
}

// tidy removes what rewrites have replaced or left unfinished. What it cannot
// remove does no harm, and is tried again the next time.
func (d *directory) tidy() {
	entries, _ := os.ReadDir(d.root)
	for _, entry := range entries {
		if name := entry.Name(); (partName.MatchString(name) || tempName.MatchString(name)) && !d.manifest.lists(name) {
			_ = os.Remove(d.path(name))
		}
	}
}
