package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/format/trace"
)

func replayAll(out io.Writer, opts inred.Options, paths []string) error {
	files, err := listFiles(paths)
	if err != nil {
		return err
	}
	var sum, runs float64
	for _, file := range files {
		t, err := trace.Open(file)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s: %d requests for %d keys\n", filepath.Base(file), len(t.Requests), len(t.Keys))
		bounds := []int{opts.MaxKeys}
		if !bounded(opts) {
			bounds = []int{max(len(t.Keys)/20, 1), max(len(t.Keys)/4, 1)}
		}
		for _, bound := range bounds {
			opts := opts
			opts.MaxKeys = bound
			st, elapsed, err := replay(t, opts)
			if err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
			fmt.Fprintf(out, "  %8d keys held  hit ratio %5.1f%%  %5.1fM requests/s  %6.2f MiB\n",
				st.Keys, 100*st.HitRatio(), float64(len(t.Requests))/elapsed.Seconds()/1e6, mib(st.Bytes))
			sum, runs = sum+st.HitRatio(), runs+1
		}
	}
	if len(files) > 1 {
		fmt.Fprintf(out, "mean hit ratio %.1f%%\n", 100*sum/runs)
	}
	return nil
}

// listFiles replaces each folder by the visible files in it.
func listFiles(paths []string) (files []string, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		before := len(files)
		for _, e := range entries {
			if !e.IsDir() && !strings.HasPrefix(e.Name(), ".") {
				files = append(files, filepath.Join(path, e.Name()))
			}
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s: no trace files in this folder", path)
		}
	}
	return files, nil
}

func replay(t *trace.Trace, opts inred.Options) (inred.Stats, time.Duration, error) {
	s, err := inred.New(opts)
	if err != nil {
		return inred.Stats{}, 0, err
	}
	defer s.Close()
	start := time.Now()
	for _, id := range t.Requests {
		if _, err := get(s, t.Keys[id], func(string) string { return "a value of thirty-two bytes, say" }); err != nil {
			return inred.Stats{}, 0, err
		}
	}
	return s.Stats(), time.Since(start), nil
}
