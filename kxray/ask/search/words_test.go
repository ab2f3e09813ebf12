package search

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kxray/kxray/source"
)

func TestFormsOfAWordShareAStemAndOtherWordsDoNot(t *testing.T) {
	seen := map[string]string{}
	for _, forms := range []string{
		"alloc allocate allocates allocated allocating allocation allocator", "schedule scheduler scheduling scheduled", "free frees freed freeing",
		"map maps mapped mapping mappings", "write writes written wrote writing", "verify verifier verified verification", "entry entries",
		"submit submitted submission", "access accesses accessed", "process processes processed", "cpu cpus", "child children", "compact compaction",
		"time times", "timer timers", "status", "stat", "procfs", "proc", "ring rings", "string",
	} {
		words := strings.Fields(forms)
		for _, word := range words {
			if stem(word) != stem(words[0]) {
				t.Errorf("%s is %q, but %s is %q", word, stem(word), words[0], stem(words[0]))
			}
		}
		if other, ok := seen[stem(words[0])]; ok {
			t.Errorf("%s and %s are both %q", other, words[0], stem(other))
		}
		seen[stem(words[0])] = words[0]
	}
}

func TestIdentifiersAreSplit(t *testing.T) {
	var got []string
	eachWord([]byte("__ext4_get(IPv4, readBlock, 0x1f, 10UL, x, 9p, SELinux) naïve"), func(word []byte) { got = append(got, string(word)) })
	if diff := cmp.Diff(strings.Fields("ext4 get ipv4 read block 9p selinux na ve"), got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func documentsOf(text string) []document {
	e := extractor{vocabulary: &vocabulary{ids: map[string]termID{"": noTerm}, terms: []string{""}}, known: map[string]termID{}}
	return e.documents(source.NewFile("mm/a.c", []byte(text)))
}

func TestSummaries(t *testing.T) {
	for text, want := range map[string]string{
		"/**\n * f() - do a thing\n *   and another\n * @x: no\n */\nint f(int x) {}": "do a thing and another",
		"/**\n * struct s - a thing\n */\nstruct s { int x; };":                       "a thing",
		"/* First. Second. */\n\nstatic int\nf(void) {}":                              "First.",
		"// One\n// sentence\nint f(void) {}":                                         "One sentence",
		"/* f does it */\nint f(void) {}":                                             "f does it",
		"/* A heading. */\n\n\nint f(void) {}":                                        "",
		"extern int x; /* of x */\nint f(void) {}":                                    "",
		"/* Copyright someone */\nint f(void) {}":                                     "",
		"#define N 1 /* how many */\n":                                                "how many",
	} {
		if got := documentsOf(text)[0].summary; got != want {
			t.Errorf("the summary of %q is %q, want %q", text, got, want)
		}
	}
}

func FuzzDocuments(f *testing.F) {
	for _, text := range toy() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range documentsOf(text) {
			if d.firstLine < 1 || d.firstLine > d.line || len(d.summary) > maxSummary {
				t.Errorf("%+v", d.record)
			}
		}
	})
}
