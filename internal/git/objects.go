package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
)

// A Blob is a file or a symbolic link in a revision.
type Blob struct {
	Path   string
	ID     string
	Size   int64
	IsLink bool
}

// ListTree lists the blobs of a revision that lie under dir, with paths relative to dir.
func ListTree(ctx context.Context, dir, rev string) ([]Blob, error) {
	out, err := Output(ctx, dir, "ls-tree", "-r", "-z", "--long", "--end-of-options", rev)
	if err != nil {
		return nil, err
	}
	var blobs []Blob
	for _, record := range records(out) {
		meta, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(meta) // mode, type, ID, size
		if len(fields) != 4 || fields[1] != "blob" {
			continue
		}
		size, err := strconv.ParseInt(fields[3], 10, 64)
		if err != nil {
			return nil, fmt.Errorf("%s is not in this clone; fetch the revision in full, with no --filter", path)
		}
		blobs = append(blobs, Blob{Path: path, ID: fields[2], Size: size, IsLink: fields[0] == "120000"})
	}
	return blobs, nil
}

// Objects reads objects through one "git cat-file" process. It is safe for concurrent use.
type Objects struct {
	mu  sync.Mutex
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// OpenObjects starts a reader that lives until Close, whatever becomes of ctx.
func OpenObjects(ctx context.Context, dir string) (*Objects, error) {
	cmd := Command(context.WithoutCancel(ctx), dir, "cat-file", "--batch")
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &Objects{cmd: cmd, in: in, out: bufio.NewReaderSize(out, 1<<16)}, cmd.Start()
}

// Read returns the content of the object with this ID.
func (o *Objects) Read(id string) ([]byte, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, err := fmt.Fprintln(o.in, id); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	header, err := o.out.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	size, err := strconv.Atoi(strings.TrimSpace(header[strings.LastIndexByte(header, ' ')+1:]))
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %s", strings.TrimSpace(header))
	}
	data := make([]byte, size+1) // git adds a line end
	if _, err := io.ReadFull(o.out, data); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	return data[:size], nil
}

// Close ends the process.
func (o *Objects) Close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return errors.Join(o.in.Close(), o.cmd.Wait())
}
