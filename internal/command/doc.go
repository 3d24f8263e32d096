// Package command is one table from Redis's argument lists to calls of the
// facade, with Redis's replies and error texts. It parses and formats, and
// holds no data logic.
//
// # Layout
//
// Each family of commands is one file: a slice of Spec, then its handlers. A
// caller resolves arguments in a Table and runs the Command on a Call:
//
//	table := command.NewTable()
//	c := &command.Call{Tx: (*inred.Tx)(store), Args: []string{"GET", "k"}}
//	err := table.Do(c) // the reply, or the error's text, is now in c.Buf
//
// # Invariants
//
//  1. Running a command appends exactly one reply.
//  2. Nothing keeps an argument once the command has returned.
//  3. A command uses no key beyond its Keys, unless it has the flag AllKeys.
//  4. A status or an error is one line, whatever the arguments hold.
package command
