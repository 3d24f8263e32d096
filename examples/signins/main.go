// This program keeps a bitmap of sign-ins for each day, with a bit for each
// user, and counts daily and monthly active users from them.
package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bitmap"
	"github.com/inred-go/inred/examples/internal/demo"
)

func main() { demo.Main(run) }

func key(day time.Time) string { return "active:" + day.Format(time.DateOnly) }

func signIn(s *inred.Store, user int64, day time.Time) error {
	_, err := s.SetBit(key(day), user, true)
	return err
}

// streak counts the days in a row, up to this one, on which a user signed in.
func streak(s *inred.Store, user int64, day time.Time) (int, error) {
	for n := 0; ; n++ {
		if came, err := s.GetBit(key(day.AddDate(0, 0, -n)), user); !came {
			return n, err
		}
	}
}

// active counts the users who signed in on any (bitmap.Or) or every
// (bitmap.And) day of the month that starts at first.
func active(s *inred.Store, op bitmap.Op, first time.Time) (users int64, err error) {
	keys := []string{"active:scratch"}
	for day := first; day.Month() == first.Month(); day = day.AddDate(0, 0, 1) {
		keys = append(keys, key(day))
	}
	err = s.Atomic(keys, func(tx *inred.Tx) error {
		if _, err := tx.BitOp(op, keys[0], keys[1:]...); err != nil {
			return err
		}
		if users, err = tx.BitCount(keys[0]); err == nil {
			_, err = tx.Del(keys[0])
		}
		return err
	})
	return users, err
}

func run(s *inred.Store) error {
	first := time.Date(2026, time.June, 1, 0, 0, 0, 0, time.UTC)
	for user := range int64(100_000) {
		// Some come daily, some every other day, and so on; some not this month.
		every := int(user%50 + 1)
		for day := every; day <= 30; day += every {
			if err := signIn(s, user, first.AddDate(0, 0, day-1)); err != nil {
				return err
			}
		}
	}
	last := first.AddDate(0, 1, -1)
	daily, err1 := s.BitCount(key(last))
	bytes, err2 := s.StrLen(key(last))
	monthly, err3 := active(s, bitmap.Or, first)
	loyal, err4 := active(s, bitmap.And, first)
	days, err5 := streak(s, 50, last)
	if err := errors.Join(err1, err2, err3, err4, err5); err != nil {
		return err
	}
	fmt.Printf("%d users signed in on 30 June, noted in %d bytes\n", daily, bytes)
	fmt.Printf("%d were active in June, %d of them every day\n", monthly, loyal)
	fmt.Printf("user 50 has a streak of %d days\n", days)
	return nil
}
