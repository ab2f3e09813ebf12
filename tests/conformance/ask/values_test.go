package ask_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/kxray/kxray/internal/imagetest"
	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/internal/modeltest"
)

// dumpOf writes the memory that the toy kernel starts with, as a dump with virtual addresses.
func dumpOf(t *testing.T, toy *imagetest.Toy) string {
	f, err := elf.NewFile(bytes.NewReader(imagetest.Load(t, toy.Vmlinux)))
	if err != nil {
		t.Fatal(err)
	}
	memory := make([]byte, 1<<16)
	for _, s := range f.Sections {
		if data, err := s.Data(); err == nil && s.Addr >= imagetest.Base {
			copy(memory[s.Addr-imagetest.Base:], data)
		}
	}
	info := fmt.Sprintf("OSRELEASE=6.12.1-toy\nBUILD-ID=%s\nSYMBOL(_stext)=%x\n", toy.Open(t).BuildID(), uint64(imagetest.Base))
	const headers, noteHeader = 64 + 2*56, 24
	dump := bytes.NewBuffer(nil)
	err = binary.Write(dump, binary.LittleEndian, struct {
		elf.Header64
		note, load elf.Prog64
		sizes      [3]uint32
	}{
		elf.Header64{Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_CORE), Machine: uint16(elf.EM_X86_64), Version: 1, Phoff: 64, Ehsize: 64, Phentsize: 56, Phnum: 2},
		elf.Prog64{Type: uint32(elf.PT_NOTE), Off: headers, Filesz: uint64(noteHeader + len(info))},
		elf.Prog64{Type: uint32(elf.PT_LOAD), Off: uint64(headers + noteHeader + len(info)), Vaddr: imagetest.Base, Paddr: 1<<64 - 1, Filesz: uint64(len(memory))},
		[3]uint32{11, uint32(len(info)), 0},
	})
	if err != nil {
		t.Fatal(err)
	}
	return imagetest.Save(t, "vmcore", []byte(dump.String()+"VMCOREINFO\x00\x00"+info+string(memory)))
}

func TestValuesOfADumpReachTheModel(t *testing.T) {
	t.Parallel()
	toy, d, server := imagetest.Build(t, imagetest.Recipe{}), modeltest.Dialects[0], modeltest.Start()
	defer server.Close()
	d.Serve(server, 8192, d.Says("See linux_banner.", d.Stop))
	kxray, dump, dir := kerneltest.Build(t), dumpOf(t, toy), t.TempDir()
	run := func(value string, status int) {
		cmd := kerneltest.Command(t, dir, kxray, "ask", "--tree", toy.Source, "--model", "ollama:m", "--url", server.URL,
			"--core", dump, "--vmlinux", toy.Vmlinux, "--value", value, "what is the banner")
		cmd.Env = []string{"KXRAY_CACHE=" + dir}
		kerneltest.OutputWithStatus(t, cmd, status)
	}
	run("no_such_variable", 2)
	run("init_uts_ns", 0)
	sent := server.Requests(d.Chat)
	if len(sent) != 1 || !strings.Contains(sent[0].Body, "Value of init_uts_ns") || !strings.Contains(sent[0].Body, `\"6.12.1-toy\"`) {
		t.Errorf("the model was sent %v", sent)
	}
}
