//go:build !cgo

package cparse

func parse(*Declaration, *skeleton) error { return ErrUnavailable }
