// Package text reads the files that users write, however their editor saved them.
package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the size in bytes of the largest document or settings file that is read.
const MaxSize = 64 << 20

// ErrTooLarge is input of more than MaxSize bytes.
var ErrTooLarge = fmt.Errorf("is larger than the limit of %d MiB", MaxSize>>20)

// ReadFile returns the bytes of a regular file, as stored.
func ReadFile(name string) ([]byte, error) {
	// Not to wait keeps a named pipe from hanging us, and spares four system calls.
	f, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: name, Err: errors.New("is not a regular file")}
	case info.Size() > MaxSize:
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrTooLarge}
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(f, data)
	return data, err
}

// ReadAll returns the bytes of a stream, as sent.
func ReadAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if len(data) > MaxSize {
		return nil, ErrTooLarge
	}
	return data, err
}

// Decode returns data as UTF-8 with no byte order mark. Line ends stay as they are.
func Decode(data []byte) []byte {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // these decoders replace what they cannot read
	return decoded
}

// EncodeLike undoes what Decode did to original, for an edited text.
func EncodeLike(original, edited []byte) ([]byte, error) {
	var enc encoding.Encoding
	switch {
	case bytes.HasPrefix(original, []byte("\uFEFF")):
		enc = unicode.UTF8BOM
	case bytes.HasPrefix(original, []byte("\xff\xfe")):
		enc = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(original, []byte("\xfe\xff")):
		enc = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	default:
		return edited, nil
	}
	if again, err := enc.NewEncoder().Bytes(Decode(original)); err != nil || !bytes.Equal(again, original) {
		return nil, errors.New("some of its bytes are not valid text and would be lost; save it as UTF-8")
	}
	return enc.NewEncoder().Bytes(edited)
}
