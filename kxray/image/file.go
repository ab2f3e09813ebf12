package image

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/kxray/kxray/internal/debuginfo"
	"github.com/kxray/kxray/internal/elfnote"
	"github.com/kxray/kxray/internal/mapped"
	"github.com/kxray/kxray/source"
)

// Options say what else belongs to a build.
type Options struct {
	// Tree is the source that paths are matched against. It may be nil.
	Tree *source.Tree

	// Modules are files of modules, and folders to search for them. The default is the
	// vmlinux's own build folder, or the modules of the debug package that it is part of.
	Modules []string
}

// A File is a vmlinux or a module. It is not safe for concurrent use, and
// neither are the types that come from it.
type File struct {
	name    string
	options Options
	mapping *mapped.File
	data    []byte // nil once closed
	elf     *elf.File
	kernel  *File // for a module that was found through its vmlinux

	addresses []uint64 // of the sections, by number
	symbols   func() (*symbolTable, error)
	paths     func() (*pathMap, error)
	btf       func() (*btfTypes, error)
	dwarf     *debuginfo.Data
	modules   moduleSet

	sources      sourceCache
	bySourceName map[string][]int32
}

// Open opens a vmlinux or a module. A module may be compressed with xz, zstd or gzip.
func Open(name string, options Options) (*File, error) {
	mapping, err := mapped.Open(name)
	if err != nil {
		return nil, err
	}
	f := &File{name: name, options: options, mapping: mapping, data: mapping.Data}
	if err := f.readHeaders(); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	f.symbols, f.paths, f.btf = sync.OnceValues(f.readSymbols), sync.OnceValues(f.findRoot), sync.OnceValues(f.readBTF)
	return f, nil
}

func (f *File) readHeaders() (err error) {
	if f.data, err = unpack(f.name, f.data); err != nil {
		return err
	}
	if !bytes.HasPrefix(f.data, []byte(elf.ELFMAG)) {
		if isBootImage(f.data) {
			return fmt.Errorf("%s %w; %s", f.name, ErrBootImage, whereToGetOne)
		}
		return fmt.Errorf("%s %w; %s", f.name, ErrNotELF, whereToGetOne)
	}
	truncated := fmt.Errorf("%s %w: it ends after %d bytes; copy it again", f.name, ErrTruncated, len(f.data))
	f.elf, err = elf.NewFile(bytes.NewReader(f.data))
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return truncated
	case err != nil:
		return f.damaged(err)
	case f.elf.Type == elf.ET_CORE:
		return fmt.Errorf("%s is a memory dump, not a vmlinux", f.name)
	}
	for _, s := range f.elf.Sections {
		if size := uint64(len(f.data)); s.Type != elf.SHT_NOBITS && (s.Offset > size || s.FileSize > size-s.Offset) {
			return truncated
		}
	}
	f.placeSections()
	return nil
}

func (f *File) damaged(err error) error { return fmt.Errorf("%s cannot be read: %w", f.name, err) }

// Close releases the file and the modules that were opened through it.
func (f *File) Close() error {
	if f.dwarf != nil {
		f.dwarf.Close()
	}
	f.data, f.dwarf = nil, nil
	return errors.Join(f.modules.close(), f.mapping.Close())
}

// Name is what the file was opened as.
func (f *File) Name() string { return f.name }

func (f *File) isModule() bool { return f.elf.Type == elf.ET_REL }

// contents returns a section's bytes, decompressed. They must not be changed.
func (f *File) contents(s *elf.Section) ([]byte, error) {
	switch {
	case f.data == nil:
		return nil, fmt.Errorf("%s: %w", f.name, fs.ErrClosed)
	case s == nil || s.Type == elf.SHT_NOBITS:
		return nil, nil
	case s.Flags&elf.SHF_COMPRESSED == 0 && !strings.HasPrefix(s.Name, ".zdebug_"):
		return f.data[s.Offset:][:s.FileSize:s.FileSize], nil
	}
	r := s.Open() // which learns the size of a .zdebug section
	if s.Size > maxUnpacked {
		return nil, fmt.Errorf("%s: %s %w", f.name, s.Name, errTooLarge)
	}
	data := make([]byte, s.Size)
	if _, err := io.ReadFull(r, data); err != nil {
		return nil, f.damaged(fmt.Errorf("%s: %w", s.Name, err))
	}
	return data, nil
}

// BuildID is the file's GNU build ID in hexadecimal, or "" if it has none.
func (f *File) BuildID() string {
	for _, s := range f.elf.Sections {
		if s.Type == elf.SHT_NOTE {
			notes, _ := f.contents(s) // a note that cannot be read is no ID
			if id := elfnote.BuildID(notes, f.elf.ByteOrder); id != "" {
				return id
			}
		}
	}
	return ""
}

// Banner is the first line that the kernel prints, "Linux version ...". It is "" for a
// module, and for a file that holds only debug information or no symbols.
func (f *File) Banner() string {
	found, _ := f.Lookup("linux_banner")
	for _, symbol := range found {
		data, _ := f.contents(f.elf.Sections[symbol.section])
		if offset := symbol.Address - f.addresses[symbol.section]; offset < uint64(len(data)) {
			banner, _, _ := bytes.Cut(data[offset:], []byte{0})
			return strings.TrimSpace(string(banner))
		}
	}
	return ""
}

// Release is what "uname -r" says on this kernel, or "" if there is no [File.Banner].
func (f *File) Release() string {
	release, _, _ := strings.Cut(strings.TrimPrefix(f.Banner(), "Linux version "), " ")
	return release
}

func (f *File) debugSection(name string) *elf.Section {
	for _, prefix := range []string{".debug_", ".zdebug_"} {
		if s := f.elf.Section(prefix + name); s != nil && s.Type != elf.SHT_NOBITS {
			return s
		}
	}
	return nil
}

func (f *File) debugInfo() (*debuginfo.Data, error) {
	if f.dwarf != nil {
		return f.dwarf, nil
	}
	if f.debugSection("info") == nil {
		return nil, fmt.Errorf("%s %w: it has no DWARF; %s", f.name, ErrStripped, f.advice())
	}
	sections := map[string][]byte{}
	for _, name := range debuginfo.Sections() {
		s := f.debugSection(name)
		data, err := f.contents(s)
		if err == nil && s != nil && f.isModule() {
			data, err = f.relocate(s, data)
		}
		if err != nil {
			return nil, err
		}
		sections[name] = data
	}
	f.dwarf = debuginfo.New(sections, f.elf.ByteOrder, f.mapping.Release)
	return f.dwarf, nil
}

func (f *File) advice() string {
	if f.isModule() {
		return "use the module in the build folder, or the one in your distribution's debug package"
	}
	return whereToGetOne
}
