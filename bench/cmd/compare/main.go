// Command compare runs benchmarks beside their rivals and prints the ratios as
// Markdown. From the bench folder:
//
//	go run ./cmd/compare ./cache
//	go run ./cmd/compare -bench 'Get|Set' -best otter,theine,ristretto -svg get.svg ./cache
//	go run ./cmd/compare -save run.txt ./bloom ./geo
//	go run ./cmd/compare run.txt
//
// An argument is a package, or a file of saved "go test -bench" output. A
// benchmark takes part if its name ends in impl=NAME; ours is impl=inred.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

func main() {
	if err := run(os.Args[1:], os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

type options struct {
	bench, benchtime string
	rounds, worst    int
	save, svg        string
	best, units, by  []string
}

func run(args []string, out, progress io.Writer) error {
	var opts options
	list := func(dst *[]string) func(string) error {
		return func(s string) error { *dst = strings.Split(s, ","); return nil }
	}
	flags := flag.NewFlagSet("compare", flag.ExitOnError)
	flags.StringVar(&opts.bench, "bench", ".", "run the benchmarks that match this `pattern`")
	flags.StringVar(&opts.benchtime, "benchtime", "300ms", "run each benchmark this long")
	flags.IntVar(&opts.rounds, "rounds", 3, "run all benchmarks this many times, and take medians")
	flags.StringVar(&opts.save, "save", "", "write the raw output to this `file`")
	flags.StringVar(&opts.svg, "svg", "", "write a bar chart of the first table to this `file`")
	flags.Func("best", "pick the best rival among these `names`, with commas (default all)", list(&opts.best))
	flags.Func("units", "tabulate these `units` (default ns/op, or all that an untimed benchmark reports)", list(&opts.units))
	flags.Func("by", "give geometric means for each value of these `parts` of the names, such as family", list(&opts.by))
	flags.IntVar(&opts.worst, "worst", 0, "give only this many rows, lowest ratio first")
	flags.Usage = func() {
		fmt.Fprintln(flags.Output(), "usage: compare [flags] package or saved output ...")
		flags.PrintDefaults()
	}
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() == 0 || opts.rounds < 1 {
		return errors.New("name a package such as ./cache, or a file of saved output, and one round or more")
	}

	raw, err := gather(flags.Args(), opts, progress)
	// What ran before a failure is worth keeping.
	if opts.save != "" && len(raw) > 0 {
		err = errors.Join(err, os.WriteFile(opts.save, raw, 0o644))
	}
	if err != nil {
		return err
	}
	results := parse(string(raw))
	tables := results.tables(opts.units)
	if len(tables) == 0 {
		return errors.New("no results whose name ends in impl=inred")
	}
	for _, name := range opts.best {
		if !results.has(name) {
			return fmt.Errorf("-best: no results for impl=%s", name)
		}
	}
	for _, t := range tables {
		if opts.by != nil {
			t = t.grouped(opts.by)
		}
		if opts.worst > 0 {
			t.keepWorst(opts.worst, opts.best)
		}
		t.markdown(out, opts.best)
	}
	fmt.Fprintln(out, results.method())
	if opts.svg == "" {
		return nil
	}
	return os.WriteFile(opts.svg, tables[0].chart(results.config["cpu"]), 0o644)
}

// gather returns the text of the files and the output of the packages.
func gather(args []string, opts options, progress io.Writer) ([]byte, error) {
	var raw bytes.Buffer
	var packages []string
	for _, arg := range args {
		if info, err := os.Stat(arg); err != nil || info.IsDir() {
			packages = append(packages, arg)
			continue
		}
		saved, err := os.ReadFile(arg)
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(&raw, "%s\n", saved)
	}
	if len(packages) == 0 {
		return raw.Bytes(), nil
	}
	fmt.Fprintf(&raw, "go: %s\nbenchtime: %s\n", runtime.Version(), opts.benchtime)
	// Not -count, which would repeat one library before the next has its turn.
	for round := 1; round <= opts.rounds; round++ {
		fmt.Fprintf(progress, "round %d of %d\n", round, opts.rounds)
		cmd := exec.Command("go", append([]string{
			"test", "-p=1", "-run=^$", "-timeout=0", "-bench=" + opts.bench, "-benchtime=" + opts.benchtime,
		}, packages...)...)
		both := io.MultiWriter(&raw, progress)
		cmd.Stdout, cmd.Stderr = both, both
		if err := cmd.Run(); err != nil {
			return raw.Bytes(), fmt.Errorf("go test: %w", err)
		}
	}
	return raw.Bytes(), nil
}
