package image

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
)

// maxUnpacked is the size in bytes of the largest module or section that is decompressed.
const maxUnpacked = 2<<30 - 1

var errTooLarge = fmt.Errorf("unpacks to more than the limit of %d GiB", (maxUnpacked+1)>>30)

const gzipMagic = "\x1f\x8b"

// unpack decompresses a module as "make modules_install" names it, and returns any other file as it is.
func unpack(name string, data []byte) ([]byte, error) {
	var r io.Reader
	var err error
	switch packed := bytes.NewReader(data); {
	case strings.HasSuffix(name, ".ko.xz"):
		r, err = xz.NewReader(packed, 0)
	case strings.HasSuffix(name, ".ko.gz"):
		r, err = gzip.NewReader(packed)
	case strings.HasSuffix(name, ".ko.zst"):
		var z *zstd.Decoder
		if z, err = zstd.NewReader(packed); err == nil {
			defer z.Close()
		}
		r = z
	case bytes.HasPrefix(data, []byte(gzipMagic)) && !isBootName(name), bytes.HasPrefix(data, []byte("\xfd7zXZ")), bytes.HasPrefix(data, []byte("\x28\xb5\x2f\xfd")):
		return nil, fmt.Errorf("%s %w: it is compressed; unpack it first", name, ErrNotELF)
	default:
		return data, nil
	}
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(r, maxUnpacked))
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be unpacked: %w", name, err)
	} else if len(data) == maxUnpacked {
		return nil, fmt.Errorf("%s %w", name, errTooLarge)
	}
	return data, nil
}

// On arm64 and RISC-V a boot image is plain gzip, and only its name tells it from a packed vmlinux.
func isBootName(name string) bool {
	base := filepath.Base(name)
	return strings.HasPrefix(base, "vmlinuz") || strings.HasPrefix(base, "Image")
}

// isBootImage knows the headers of x86's bzImage, of EFI's zboot, and of the images of arm and arm64.
func isBootImage(data []byte) bool {
	at := func(offset int, magic string) bool {
		return len(data) > offset && bytes.HasPrefix(data[offset:], []byte(magic))
	}
	return at(0x202, "HdrS") || at(4, "zimg") || at(0x24, "\x18\x28\x6f\x01") || at(0x38, "ARM\x64") || at(0, gzipMagic)
}
