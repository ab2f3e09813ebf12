package image

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"
)

// placeSections gives each section an address. A module's all start at 0, so they
// are laid end to end, with .text first: an address there is an offset into it.
func (f *File) placeSections() {
	f.addresses = make([]uint64, len(f.elf.Sections))
	text := f.elf.Section(".text")
	var next uint64
	if text != nil {
		next = text.Size
	}
	for i, s := range f.elf.Sections {
		if !f.isModule() {
			f.addresses[i] = s.Addr
		} else if s.Flags&elf.SHF_ALLOC != 0 && s != text {
			const page = 0x1000
			f.addresses[i] = (next + page) &^ (page - 1)
			next = f.addresses[i] + s.Size
		}
	}
}

// isCode reports whether an address lies in a section of instructions. DWARF alone
// would not do: it keeps the functions that the linker discarded, at address 0.
func (f *File) isCode(address uint64) bool {
	for i, s := range f.elf.Sections {
		if s.Flags&elf.SHF_EXECINSTR != 0 && address-f.addresses[i] < s.Size {
			return true
		}
	}
	return false
}

// absoluteSize is the size of what a relocation writes if that is symbol plus addend, and else 0.
func absoluteSize(machine elf.Machine, kind uint32) uint64 {
	var wide, narrow uint32
	switch machine {
	case elf.EM_X86_64:
		wide, narrow = uint32(elf.R_X86_64_64), uint32(elf.R_X86_64_32)
	case elf.EM_AARCH64:
		wide, narrow = uint32(elf.R_AARCH64_ABS64), uint32(elf.R_AARCH64_ABS32)
	case elf.EM_PPC64:
		wide, narrow = uint32(elf.R_PPC64_ADDR64), uint32(elf.R_PPC64_ADDR32)
	case elf.EM_S390:
		wide, narrow = uint32(elf.R_390_64), uint32(elf.R_390_32)
	}
	switch kind {
	case wide:
		return 8
	case narrow:
		return 4
	}
	return 0
}

// relocate returns a copy of a module's debug section that holds the addresses of placeSections.
func (f *File) relocate(target *elf.Section, data []byte) ([]byte, error) {
	const relaSize = 24
	table, err := f.symbols()
	if err != nil {
		return nil, err
	}
	data, order := slices.Clone(data), f.elf.ByteOrder
	for _, s := range f.elf.Sections {
		hasAddends := s.Type == elf.SHT_RELA //nolint:misspell // it is ELF's name
		if !hasAddends && s.Type != elf.SHT_REL || uint64(s.Info) >= uint64(len(f.elf.Sections)) || f.elf.Sections[s.Info] != target {
			continue
		}
		if !hasAddends || f.elf.Class != elf.ELFCLASS64 {
			return nil, fmt.Errorf("%s: the DWARF of 32-bit modules is not read", f.name)
		}
		entries, err := f.contents(s)
		if err != nil {
			return nil, err
		}
		for ; len(entries) >= relaSize; entries = entries[relaSize:] {
			offset, info, addend := order.Uint64(entries), order.Uint64(entries[8:]), order.Uint64(entries[16:])
			kind, symbol := elf.R_TYPE64(info), uint64(elf.R_SYM64(info))
			switch size := absoluteSize(f.elf.Machine, kind); {
			case kind == 0:
			case size == 0:
				return nil, fmt.Errorf("%s: relocation %d of %s is not read; modules are read for x86-64, arm64, ppc64 and s390x", f.name, kind, f.elf.Machine)
			case symbol >= uint64(len(table.values)) || offset > uint64(len(data)) || size > uint64(len(data))-offset:
				return nil, f.damaged(errors.New("a relocation points outside " + target.Name))
			case size == 8:
				order.PutUint64(data[offset:], table.values[symbol]+addend)
			default:
				order.PutUint32(data[offset:], uint32(table.values[symbol]+addend))
			}
		}
	}
	return data, nil
}
