package image

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/kxray/image"
	"github.com/kxray/kxray/kxray/image/ctype"
)

// A shape is what is compared of a struct: its size, its named members at any
// depth as "name @bit offset, size:width", and the unused bits between its outermost members.
type shape struct {
	Size, HoleBits int64
	Members        []string
}

var (
	paholeStart  = regexp.MustCompile(`^struct (\w+) \{$`)
	paholeMember = regexp.MustCompile(`^(.*?);\s*/\*\s*(\d+)(?::\s*(\d+))?\s+(\d+)\s*\*/$`)
	paholeName   = regexp.MustCompile(`\(\*+\s*(?:const )?(\w+)(?:\[\d*\])?\)|(\w+)(?:\[\d*\])*(?::(\d+))?$`)
	paholeSize   = regexp.MustCompile(`^\t/\* size: (\d+),`)
	attribute    = regexp.MustCompile(` ?__attribute__\(\(.*?\)\)+`)
	paholeSum    = regexp.MustCompile(`sum holes: (\d+)|sum bit holes: (\d+)`)
)

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64) // 0 for a group that did not match
	return n
}

// readPahole leaves out the names that more than one struct has.
func readPahole(output string) map[string]*shape {
	shapes, repeated, current := map[string]*shape{}, []string{}, &shape{}
	opened := map[int]int{} // by indentation, how many members stood before a brace
	for line := range strings.Lines(output) {
		line = attribute.ReplaceAllString(strings.TrimRight(line, "\n"), "")
		// pahole also opens an anonymous struct that a member only points at.
		if indent := len(line) - len(strings.TrimLeft(line, "\t")); strings.HasSuffix(line, "{") {
			opened[indent] = len(current.Members)
		} else if strings.HasPrefix(line[indent:], "} *") && indent > 0 {
			current.Members = current.Members[:opened[indent]]
		}
		if m := paholeStart.FindStringSubmatch(line); m != nil {
			if current = (&shape{}); shapes[m[1]] != nil {
				repeated = append(repeated, m[1])
			}
			shapes[m[1]] = current
		} else if strings.HasPrefix(line, "}") {
			current = &shape{}
		} else if m := paholeSize.FindStringSubmatch(line); m != nil {
			current.Size = number(m[1])
		} else if m := paholeMember.FindStringSubmatch(line); m != nil {
			if n := paholeName.FindStringSubmatch(m[1]); n != nil {
				current.Members = append(current.Members, fmt.Sprintf("%s @%d, %s:%d", n[1]+n[2], number(m[2])*8+number(m[3]), m[4], number(n[3])))
			}
		} else if strings.HasPrefix(line, "\t/* sum") {
			for _, m := range paholeSum.FindAllStringSubmatch(line, -1) {
				current.HoleBits += number(m[1])*8 + number(m[2])
			}
		}
	}
	for _, name := range repeated {
		delete(shapes, name)
	}
	return shapes
}

func shapeOf(l ctype.Layout) *shape {
	s := &shape{Size: l.Size}
	var add func([]ctype.Slot)
	add = func(slots []ctype.Slot) {
		for _, slot := range slots {
			if add(slot.Slots); slot.Name != "" {
				s.Members = append(s.Members, fmt.Sprintf("%s @%d, %d:%d", slot.Name, slot.Offset*8+slot.Bit, slot.Size, slot.Bits))
			}
		}
	}
	add(l.Slots)
	for _, slot := range l.Slots {
		s.HoleBits += slot.HoleBits
	}
	return s
}

func TestLayoutsAgreeWithPahole(t *testing.T) {
	t.Parallel()
	vmlinux := openVmlinux(t)
	theirs := readPahole(kerneltest.Output(t, kerneltest.Command(t, "", kerneltest.Tool(t, "pahole"), "-F", "btf", "--suppress_force_paddings", vmlinux.Name())))
	var names []string
	for name := range theirs {
		names = append(names, name)
	}
	slices.Sort(names)
	rand.New(rand.NewPCG(7, 7)).Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	names = append([]string{"task_struct", "sk_buff", "page", "tcp_sock"}, names...)

	for format, count := range map[image.Format]int{image.BTF: kerneltest.Size(2000, len(names)), image.DWARF: kerneltest.Size(200, len(names))} {
		types, err := vmlinux.Types(format)
		if err != nil {
			t.Fatal(err)
		}
		agreed := 0
		for _, name := range names[:count] {
			// pahole prints one of two structs that differ only in the types of their members.
			found, err := types.All("struct " + name)
			diff := ""
			for _, one := range found {
				layout, layoutErr := one.Layout()
				diff, err = diff+cmp.Diff(theirs[name], shapeOf(layout)), errors.Join(err, layoutErr)
			}
			if diff != "" || err != nil {
				t.Errorf("%s from %s: %v\n%s", name, format, err, diff)
				continue
			}
			agreed++
		}
		t.Logf("%s: %d of %d structs agree in size, holes, and every member's offset, size and width", format, agreed, count)
	}
	bitfields := slices.DeleteFunc(slices.Clone(theirs["task_struct"].Members), func(m string) bool { return strings.HasSuffix(m, ":0") })
	if t.Logf("task_struct has %d bitfields", len(bitfields)); len(bitfields) < 10 {
		t.Error("pahole's output was misread")
	}
}
