// Package differential holds only tests. They send the same commands to a Store,
// through package resp, and to a real Redis 8.8, and compare the answers.
//
//	go test ./test/differential                       a short, seeded run
//	go test ./test/differential -long 5000000 -seed 7 that many commands
//	go test ./test/differential -record               ask Redis again for testdata
//
// # Layout
//
// An episode starts from an empty server and is a list of steps. A step is one
// command, or a few that belong together, such as a transaction.
//
//	grammar.txt -> episode -> Redis -> transcript -> Store -> difference -> shrink
//
// Redis plays a whole episode first. Its transcript has, for each step, the
// replies, the keyspace events and the time. The Store is then held to that
// transcript, so one from testdata serves as well where there is no Redis.
//
// To keep a failure as a test, paste the script that it prints into
// testdata/cases.txt and run with -record.
//
// # Invariants
//
//  1. A command that reads the clock runs in Redis inside a transaction with
//     TIME, and the Store's clock is set to that instant. Times compare exactly.
//  2. A deadline is a day or more away, or past, or is waited out at once.
//  3. A step leaves both sides in the same state, even after a random pop.
//  4. A difference passes only if a row of docs/differences.md excuses it: by
//     the key and the cause that it concerns, and at most about three times as
//     often as is usual.
package differential
