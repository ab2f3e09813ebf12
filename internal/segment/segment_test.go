package segment

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestEveryKeyFindsExactlyItsRecords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOf(rapid.SliceOf(rapid.Uint32())).Draw(t, "keys")
		// Enough in one shard for the radix sort.
		for i := range rapid.SampledFrom([]int{0, 0, 0, 1500}).Draw(t, "more") {
			all = append(all, []uint32{uint32(i%7) * 1_000_003})
		}
		var file bytes.Buffer
		w, want := NewWriter(&file), map[uint32][]int{0: nil}
		for i, keys := range all {
			_, _ = w.Add([]byte{byte(i)}, keys)
			for _, key := range keys {
				want[key] = slices.Compact(append(want[key], i))
			}
		}
		failed := w.Finish(nil)
		r, err := NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
		if err := errors.Join(failed, err); err != nil {
			t.Fatal(err)
		}
		for key, records := range want {
			if got, err := r.Find(key); err != nil || !slices.Equal(got, records) {
				t.Fatalf("key %x: got %v, %v, want %v", key, got, err, records)
			}
		}
	})
}

func FuzzEveryByteIsChecked(f *testing.F) {
	var file bytes.Buffer
	w := NewWriter(&file)
	if _, err := w.Add([]byte("record"), []uint32{7}); errors.Join(err, w.Finish(map[string][]byte{"a": {1}})) != nil {
		f.Fatal("cannot write")
	}
	for _, at := range []int{0, 9, 100, file.Len() - 40, file.Len() - 12, file.Len() - 1} {
		f.Add(uint(at), byte(0x80))
	}
	f.Fuzz(func(t *testing.T, at uint, bits byte) {
		data := bytes.Clone(file.Bytes())
		data[at%uint(len(data))] ^= max(bits, 1)
		r, err := NewReader(bytes.NewReader(data), int64(len(data)))
		if err == nil {
			err = r.Verify()
		}
		if !errors.Is(err, ErrDamaged) {
			t.Errorf("got %v", err)
		}
	})
}
