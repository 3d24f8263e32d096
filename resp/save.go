package resp

import (
	"context"
	"os"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/engine/snapshot"
)

// LoadFile is Store.LoadFile for an RDB file with any number of databases. All
// the server's databases must be empty.
func (s *Server) LoadFile(ctx context.Context, path string) (inred.Progress, error) {
	f, err := os.Open(path)
	if err != nil {
		return inred.Progress{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return inred.Progress{}, err
	}
	p, err := s.set.Load(ctx, f, snapshot.ReadOptions{Size: info.Size()})
	return inred.Progress(p), err
}
