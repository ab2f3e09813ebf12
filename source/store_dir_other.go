//go:build !linux

package source

import "errors"

func (dirStore) readDirect(string) ([]byte, bool) { return nil, false }
func (dirStore) statDirect(string) (Info, error)  { return Info{}, errors.ErrUnsupported }
