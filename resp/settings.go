package resp

import (
	"strings"

	"github.com/inred-go/inred/internal/command"
)

// settings are the server's additions to CONFIG.
func (c *client) settings() []command.Setting {
	s := c.server
	return []command.Setting{
		{
			Name: "notify-keyspace-events",
			Get:  func() string { return classes(s.notifier.classes.Load()).String() },
			Parse: func(value string) (func(), error) {
				set, err := parseClasses(value)
				return func() { s.notify(c.scope(), set) }, err
			},
		},
		{
			Name: "requirepass",
			Get:  func() string { return *s.password.Load() },
			Parse: func(value string) (func(), error) {
				value = strings.Clone(value)
				return func() { s.password.Store(&value) }, nil
			},
		},
	}
}
