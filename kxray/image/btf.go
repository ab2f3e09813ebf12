package image

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/cilium/ebpf/btf"

	"github.com/kxray/kxray/kxray/image/ctype"
)

// btfTypes converts the types of one BTF blob.
type btfTypes struct {
	spec        *btf.Spec
	pointerSize int64 // which BTF does not record
}

// ParseBTF reads raw BTF, as in /sys/kernel/btf/vmlinux. The name is used in messages.
func ParseBTF(name string, data []byte) (*Types, error) {
	b, err := parseBTF(name, data, nil)
	if err != nil {
		return nil, err
	}
	return &Types{name: name, sources: []func(string) ([]*ctype.Type, error){b.named}, variable: b.variable}, nil
}

func parseBTF(name string, data []byte, base *btfTypes) (*btfTypes, error) {
	if !bytes.HasPrefix(data, []byte("\x9f\xeb")) && !bytes.HasPrefix(data, []byte("\xeb\x9f")) {
		return nil, fmt.Errorf("%s is not BTF", name)
	}
	b := &btfTypes{pointerSize: 8}
	var err error
	if base == nil {
		b.spec, err = btf.LoadSpecFromReader(bytes.NewReader(data))
	} else {
		b.spec, err = btf.LoadSplitSpecFromReader(bytes.NewReader(data), base.spec)
		b.pointerSize = base.pointerSize
	}
	if err != nil {
		return nil, fmt.Errorf("the BTF of %s cannot be read: %w", name, err)
	}
	for _, spelling := range spellings("unsigned long") {
		if long := new(btf.Int); b.spec.TypeByName(spelling, &long) == nil {
			b.pointerSize = int64(long.Size)
		}
	}
	return b, nil
}

func (f *File) readBTF() (*btfTypes, error) {
	data, err := f.contents(f.elf.Section(".BTF"))
	if err != nil {
		return nil, err
	} else if data == nil {
		return nil, fmt.Errorf("%s %w: it has no BTF, which CONFIG_DEBUG_INFO_BTF adds", f.name, ErrStripped)
	}
	var base *btfTypes
	if f.isModule() {
		// Since Linux 6.11 an external module's BTF counts from a base of its own.
		if distilled := f.elf.Section(".BTF.base"); distilled != nil {
			return nil, fmt.Errorf("the BTF of the external module %s is not read; use its DWARF", f.name)
		} else if f.kernel == nil {
			return nil, fmt.Errorf("the BTF of the module %s cannot be read without its vmlinux", f.name)
		}
		if base, err = f.kernel.btf(); err != nil {
			return nil, err
		}
	}
	return parseBTF(f.name, data, base)
}

func (b *btfTypes) named(name string) ([]*ctype.Type, error) {
	found, err := b.spec.AnyTypesByName(name)
	if errors.Is(err, btf.ErrNotFound) {
		return nil, nil
	}
	var types []*ctype.Type
	for _, t := range found {
		if converted := b.convert(t, 0); !converted.Incomplete && converted.Name == name {
			types = append(types, converted)
		}
	}
	return types, err
}

// variable returns the type of the one variable of a name, or nil.
func (b *btfTypes) variable(name string) *ctype.Type {
	if v := new(btf.Var); b.spec.TypeByName(name, &v) == nil {
		return b.convert(v.Type, 0)
	}
	return nil
}

func (b *btfTypes) convert(from btf.Type, depth int) *ctype.Type {
	const maxDepth = 128 // of pointers, typedefs and parameters, which only damage makes endless
	wrap := func(kind ctype.Kind, name string, target btf.Type) *ctype.Type {
		elem := b.convert(target, depth+1)
		return &ctype.Type{Kind: kind, Name: name, Elem: elem, Size: elem.Size}
	}
	if depth > maxDepth {
		from = nil
	}
	switch from := from.(type) {
	case *btf.Int:
		t := &ctype.Type{Kind: ctype.Integer, Name: from.Name, Size: int64(from.Size), Signed: from.Encoding&btf.Signed != 0}
		if from.Encoding&btf.Bool != 0 {
			t.Kind = ctype.Bool
		}
		return t
	case *btf.Float:
		return &ctype.Type{Kind: ctype.Float, Name: from.Name, Size: int64(from.Size)}
	case *btf.Pointer:
		t := wrap(ctype.Pointer, "", from.Target)
		t.Size = b.pointerSize
		return t
	case *btf.Array:
		return ctype.ArrayOf(b.convert(from.Type, depth+1), int64(from.Nelems))
	case *btf.Struct:
		return b.composite(ctype.Struct, from.Name, from.Size, from.Members)
	case *btf.Union:
		return b.composite(ctype.Union, from.Name, from.Size, from.Members)
	case *btf.Fwd:
		return &ctype.Type{Kind: ctype.Kind(from.Kind.String()), Name: from.Name, Incomplete: true}
	case *btf.Enum:
		t := &ctype.Type{Kind: ctype.Enum, Name: from.Name, Size: int64(from.Size), Signed: from.Signed}
		for _, v := range from.Values {
			t.Enumerators = append(t.Enumerators, ctype.Enumerator{Name: v.Name, Value: int64(v.Value)})
		}
		return t
	case *btf.Typedef:
		return wrap(ctype.Typedef, from.Name, from.Type)
	case *btf.Const:
		return wrap(ctype.Qualified, "const", from.Type)
	case *btf.Volatile:
		return wrap(ctype.Qualified, "volatile", from.Type)
	case *btf.Restrict:
		return wrap(ctype.Qualified, "restrict", from.Type)
	case *btf.TypeTag:
		return b.convert(from.Type, depth+1)
	case *btf.FuncProto:
		t := &ctype.Type{Kind: ctype.Function, Elem: b.convert(from.Return, depth+1)}
		for _, p := range from.Params {
			param := b.convert(p.Type, depth+maxDepth/8)
			if param.Kind == ctype.Void {
				param.Name = "..."
			}
			t.Params = append(t.Params, param)
		}
		return t
	}
	return &ctype.Type{Kind: ctype.Void, Name: "void"}
}

func (b *btfTypes) composite(kind ctype.Kind, name string, size uint32, from []btf.Member) *ctype.Type {
	return ctype.WithMembers(&ctype.Type{Kind: kind, Name: name, Size: int64(size)}, func() ([]ctype.Member, error) {
		members := make([]ctype.Member, len(from))
		for i, m := range from {
			members[i] = ctype.Member{Name: m.Name, Type: b.convert(m.Type, 0), BitOffset: int64(m.Offset), Bits: int64(m.BitfieldSize)}
		}
		return members, nil
	})
}
