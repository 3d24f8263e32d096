// Package structures tests what all the structures promise alike: loops that
// remove, copies that vet reports, and forms that round-trip.
package structures
