package ask

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/kxray/kxray/internal/clex"
	"github.com/kxray/kxray/internal/mention"
	"github.com/kxray/kxray/internal/scan"
	"github.com/kxray/kxray/source"
	"github.com/kxray/kxray/source/symbols"
)

// A Status is how a reference in an answer stands to the kernel.
type Status string

// The statuses.
const (
	Retrieved Status = "retrieved" // in the sources that the model saw
	InKernel  Status = "in-kernel" // in the kernel, but not in those sources
	Missing   Status = "missing"   // not in this kernel
	Unchecked Status = "unchecked" // this tree cannot tell: it is partial, say
)

// A Reference is a path, a symbol, a path:symbol or a configuration option that an answer names.
type Reference struct {
	Text   string `json:"text"` // as it is first written
	Status Status `json:"status"`

	// Where it is, as far as that is known. For a symbol that no source defines,
	// Path is a file that defines or uses it.
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
	Symbol string `json:"symbol,omitempty"`

	Reason  string `json:"reason,omitempty"`  // for Missing and Unchecked
	Instead string `json:"instead,omitempty"` // for Missing: what was probably meant
}

// Verify checks all that a text names, with the judge of the mentions gate, and
// returns each reference once, in order. With no finder it reads the whole tree.
func Verify(ctx context.Context, tree *source.Tree, finder symbols.Finder, answer string, sources []Source) ([]Reference, error) {
	var mentions []mention.Mention
	place := map[mention.Mention]int{}
	for _, m := range findMentions(unescape(answer)) {
		if i, seen := place[identity(m)]; !seen {
			place[identity(m)], mentions = len(mentions), append(mentions, m)
		} else if isCall(m) {
			mentions[i].Symbol = m.Symbol // the stronger claim
		}
	}
	judge := mention.NewJudge(tree, finder)
	verdicts, err := judgeAll(ctx, judge, mentions, sources)
	if err != nil {
		return nil, err
	}
	if err := reconsider(ctx, tree, judge, mentions, verdicts); err != nil {
		return nil, err
	}

	references := []Reference{}
	for i, m := range mentions {
		v := verdicts[i]
		r := Reference{Text: m.Text, Status: Unchecked, Symbol: m.Symbol, Reason: v.Reason}
		if m.Kind == mention.Config {
			r.Symbol = "CONFIG_" + m.Symbol
		}
		switch {
		case v.State == mention.Alive:
			r.Status, r.Path, r.Line = InKernel, v.Path, v.Line
			r.findIn(sources, m)
		case v.State == mention.Dead:
			r.Status, r.Instead = Missing, v.Instead
		case v.State == mention.Pinned:
			r.Reason = "it links to another release"
		case v.State == mention.Foreign && m.Doubtful:
			continue // words with a slash between them
		case v.State == mention.Foreign:
			r.Reason = "it is not a file of the kernel's source; a build may make it"
		}
		references = append(references, r)
	}
	return references, nil
}

// judgeAll spares the judge the bare names that the code of a source uses. It would
// call them alive too, but for a member of a struct only after reading the whole tree.
func judgeAll(ctx context.Context, judge *mention.Judge, mentions []mention.Mention, sources []Source) ([]mention.Verdict, error) {
	users := map[string]string{}
	for _, s := range slices.Backward(sources) {
		lex := clex.Lexer{Src: []byte(s.Text)}
		for t := lex.Next(); t.Kind != clex.EOF; t = lex.Next() {
			users[string(lex.Text(t))] = s.Path
		}
	}
	isUsed := func(m mention.Mention) bool {
		return m.Kind == mention.Symbol && users[symbols.ParseQuery(m.Symbol).Name] != ""
	}
	verdicts, err := judge.Judge(ctx, slices.DeleteFunc(slices.Clone(mentions), isUsed))
	for i, m := range mentions {
		if err == nil && isUsed(m) {
			verdicts = slices.Insert(verdicts, i, mention.Verdict{State: mention.Alive, Path: users[symbols.ParseQuery(m.Symbol).Name]})
		}
	}
	return verdicts, err
}

// identity is what two mentions of one thing have in common.
func identity(m mention.Mention) mention.Mention {
	return mention.Mention{Kind: m.Kind, Path: m.Path, Symbol: strings.TrimSuffix(m.Symbol, "()"), Line: m.Line, Release: m.Release}
}

func isCall(m mention.Mention) bool { return strings.HasSuffix(m.Symbol, "()") }

// reconsider takes back the benefit of the doubt that the judge gives to people, and
// gives some to the loose words that the gate would not have looked at.
func reconsider(ctx context.Context, tree *source.Tree, judge *mention.Judge, mentions []mention.Mention, verdicts []mention.Verdict) error {
	absent := func(reason string) mention.Verdict {
		if tree.State() != source.Complete {
			return mention.Verdict{State: mention.Unknown, Reason: reason + ": " + source.ErrNotInCorpus.Error()}
		}
		return mention.Verdict{State: mention.Dead, Reason: fmt.Sprintf("%s is not in Linux %s", reason, tree.Version())}
	}
	words := map[string]int{}
	for i, m := range mentions {
		v := &verdicts[i]
		name := symbols.ParseQuery(m.Symbol).Name
		switch {
		// A name such as get_some_page is no placeholder here.
		case v.State == mention.Foreign && m.Kind == mention.Symbol:
			*v = absent(m.Symbol)
		case v.State == mention.Foreign && !m.Doubtful && v.Path == "" && symbols.CanParse(m.Path) && !strings.Contains(m.Path, "generated/"):
			*v = absent(path.Clean(m.Path))

		// The file does not define the symbol. It may declare it, or only call it.
		case v.State == mention.Alive && m.Kind == mention.Path && m.Symbol != "" && v.Line == 0:
			f, err := tree.ReadFile(v.Path)
			if err != nil {
				return err
			}
			again := m
			if again.Symbol = name + "()"; !hasWord(string(f.Data), name) {
				again = mention.Mention{Kind: mention.Symbol, Symbol: m.Symbol}
			} else if !bytes.Contains(f.Data, []byte(name+"(")) {
				continue
			}
			second, err := judge.Judge(ctx, []mention.Mention{again})
			if err != nil {
				return err
			}
			if second[0].State == mention.Foreign {
				*v = absent(m.Symbol)
			} else if second[0].State != mention.Alive {
				*v = second[0]
			}
		}
		if v.State == mention.Dead && m.Kind == mention.Symbol && m.Symbol == name {
			words[name] = i
		}
	}
	return findStrings(ctx, tree, words, verdicts)
}

// findStrings revives the names that the kernel has only in quotes, as it has its sysctls and boot options.
func findStrings(ctx context.Context, tree *source.Tree, words map[string]int, verdicts []mention.Verdict) error {
	if len(words) == 0 {
		return nil
	}
	files, err := symbols.Files(tree)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	return scan.Words(ctx, tree, files, slices.Sorted(maps.Keys(words)), func(f *source.File, found []string) {
		for _, name := range found {
			if bytes.Contains(f.Data, []byte(`"`+name+`"`)) || bytes.Contains(f.Data, []byte(`"`+name+`="`)) {
				mu.Lock()
				if v := &verdicts[words[name]]; v.State == mention.Dead || f.Path < v.Path {
					*v = mention.Verdict{State: mention.Alive, Path: f.Path}
				}
				mu.Unlock()
			}
		}
	})
}

// findIn makes a reference that is in the kernel Retrieved, if the sources show it.
func (r *Reference) findIn(sources []Source, m mention.Mention) {
	query := symbols.ParseQuery(r.Symbol)
	for _, s := range sources {
		// A short path may fit several files, and the one that the model saw is meant.
		if m.Path != "" && !strings.HasPrefix(s.Path+"/", r.Path+"/") && !strings.HasSuffix(s.Path, "/"+m.Path) {
			continue
		}
		switch {
		case r.Symbol == "" && (m.Line == 0 || s.FirstLine <= m.Line && m.Line <= s.EndLine):
			r.Status = Retrieved
		case r.Symbol == "":
		case query.Matches(symbols.Definition{Name: s.Name, Kind: s.Kind}):
			r.Status, r.Path, r.Line = Retrieved, s.Path, s.Line
			return
		case hasWord(s.Text, query.Name):
			r.Status = Retrieved
		}
	}
}
