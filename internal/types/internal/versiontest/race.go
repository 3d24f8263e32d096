//go:build race

package versiontest

const racingReaders = 2
