package debuginfo

import (
	"bytes"
	"encoding/binary"
)

// A cursor reads DWARF's numbers. Past the end it reads zeros and sets failed.
type cursor struct {
	data   []byte
	at     int
	order  binary.ByteOrder
	failed bool
}

func (c *cursor) skip(n uint64) {
	if c.at > len(c.data) || n > uint64(len(c.data)-c.at) {
		c.at, c.failed = len(c.data), true
		return
	}
	c.at += int(n)
}

// fixed reads a number of 1, 2, 3, 4 or 8 bytes, and skips one of any other size.
func (c *cursor) fixed(size int) uint64 {
	start := c.at
	if c.skip(uint64(size)); c.failed {
		return 0
	}
	switch b := c.data[start:c.at]; size {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(c.order.Uint16(b))
	case 3:
		if c.order == binary.ByteOrder(binary.BigEndian) {
			return uint64(b[0])<<16 | uint64(c.order.Uint16(b[1:]))
		}
		return uint64(b[2])<<16 | uint64(c.order.Uint16(b))
	case 4:
		return uint64(c.order.Uint32(b))
	case 8:
		return c.order.Uint64(b)
	}
	return 0
}

func (c *cursor) leb128() (value uint64) {
	for shift := 0; c.at < len(c.data); shift += 7 {
		b := c.data[c.at]
		c.at++
		if value |= uint64(b&0x7f) << shift; b < 0x80 {
			return value
		}
	}
	c.failed = true
	return 0
}

// length reads what opens a unit or a table: where it ends, and the size of the offsets in it.
func (c *cursor) length() (end, offsetSize int) {
	n, offsetSize := c.fixed(4), 4
	if n == 0xffffffff {
		n, offsetSize = c.fixed(8), 8
	}
	if n > uint64(len(c.data)-c.at) {
		c.failed = true
		return len(c.data), offsetSize
	}
	return c.at + int(n), offsetSize
}

// stringAt returns the bytes from an offset up to a NUL.
func stringAt(data []byte, offset uint64) []byte {
	if offset >= uint64(len(data)) {
		return nil
	}
	s, _, _ := bytes.Cut(data[offset:], []byte{0})
	return s
}
