package inspect_test

import (
	"context"
	"fmt"
	"log"
	"net/http"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/inspect"
)

func ExampleHandler() {
	store, err := inred.New(inred.Options{MaxMemory: 256 << 20, CountHits: true})
	if err != nil {
		log.Fatal(err)
	}
	http.Handle("/debug/inred/", inspect.Handler(store, inspect.Options{}))
	log.Fatal(http.ListenAndServe("127.0.0.1:6060", nil))
}

func ExampleInspector_Report() {
	store, _ := inred.New(inred.Options{})
	defer store.Close()
	in := inspect.New(store, inspect.Options{})

	for _, page := range []string{"home", "home", "about", "home"} {
		_, _ = store.Incr("views:" + page)
	}
	report, _ := in.Report(context.Background())
	fmt.Println(report.Hot[0].Name, report.Hot[0].Minute)
	fmt.Println(report.Contents.Prefixes[0].Name, report.Contents.Prefixes[0].Keys)
	// Output:
	// views:home 0.75
	// views: 2
}
