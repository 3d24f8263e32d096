// Package released holds files that the first release wrote, and tests that they
// still open with everything in them. It uses only the public API.
//
// The files in testdata must not change. They come from write_test.go, built in
// a module that requires inred at commit d21ffde:
//
//	go test -run TestWrite -write DIR
//
// contents.txt is that release's own description of the store that it saved to
// dump.rdb and logged to log. early.rdb and early come from a store whose clock
// started at the zero time.
package released
