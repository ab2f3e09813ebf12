package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kxray/kxray/source/symbols"
)

// An aliasLearner finds the words that names use for the words of prose, such as
// "pkt" for packet and "irq" for interrupt. The tree is its own dictionary: where
// a summary has a word that the name lacks, the name has something in its place.
//
// It counts folders, so that one driver's prefix is not taken for a word.
type aliasLearner struct {
	pairs  []uint64 // a term of a summary and a term of the name, once for each folder that pairs them
	inText []int32  // by term: the folders where a summary has it and the name does not
	inName []int32  // the reverse

	folder                  string
	folderStart             int // in pairs
	folderText, folderNames []termID
}

func (l *aliasLearner) observe(folder string, docs []document) {
	if folder != l.folder {
		l.endFolder()
		l.folder = folder
	}
	for _, doc := range docs {
		if doc.summary == "" || doc.kind != symbols.Function {
			continue
		}
		var text, name []termID
		for _, t := range doc.terms {
			switch named, told := t.counts.in(inName) > 0, t.counts.in(inSummary) > 0; {
			case told && !named:
				text = append(text, t.term)
			case named && !told:
				name = append(name, t.term)
			}
		}
		if len(text) > 8 {
			continue // a story, not a title
		}
		l.folderText, l.folderNames = append(l.folderText, text...), append(l.folderNames, name...)
		for _, word := range text {
			for _, part := range name {
				l.pairs = append(l.pairs, uint64(word)<<32|uint64(part))
			}
		}
	}
}

func (l *aliasLearner) endFolder() {
	slices.Sort(l.pairs[l.folderStart:])
	l.folderStart += len(slices.Compact(l.pairs[l.folderStart:]))
	l.pairs = l.pairs[:l.folderStart]
	l.inText, l.inName = countOnce(l.inText, l.folderText), countOnce(l.inName, l.folderNames)
	l.folderText, l.folderNames = l.folderText[:0], l.folderNames[:0]
}

func countOnce(counts []int32, terms []termID) []int32 {
	slices.Sort(terms)
	for _, term := range slices.Compact(terms) {
		counts = append(counts, make([]int32, max(int(term)+1-len(counts), 0))...)
		counts[term]++
	}
	return counts
}

// An alias is a term that stands for another, with a weight of at most 1.
type alias struct {
	term   string
	weight float64
}

const maxAliases = 4

// learn returns the aliases of each term that has some.
func (l *aliasLearner) learn(terms []string) map[string][]alias {
	l.endFolder()
	slices.Sort(l.pairs)
	learned := map[string][]alias{}
	for start, end := 0, 0; start < len(l.pairs); start = end {
		for end < len(l.pairs) && l.pairs[end] == l.pairs[start] {
			end++
		}
		word, part, together := termID(l.pairs[start]>>32), termID(l.pairs[start]), float64(end-start)
		// Of the times that the part stands for something, how often is it this word? And the reverse.
		means, spelled := together/float64(l.inName[part]), together/float64(l.inText[word])
		switch short := abbreviates(terms[part], terms[word]); {
		case short && together >= 3 && means >= 0.1 && spelled >= 0.02:
			learned[terms[word]] = append(learned[terms[word]], alias{terms[part], min(0.5+means, 1)})
		case together >= 6 && means*spelled >= 0.025 && means >= 0.1:
			learned[terms[word]] = append(learned[terms[word]], alias{terms[part], min(0.1+means, 0.7)})
		}
	}
	for word, aliases := range learned {
		slices.SortFunc(aliases, func(a, b alias) int { return cmp.Or(cmp.Compare(b.weight, a.weight), strings.Compare(a.term, b.term)) })
		learned[word] = aliases[:min(len(aliases), maxAliases)]
	}
	return learned
}

// abbreviates reports whether short is word with letters left out, but not the first.
func abbreviates(short, word string) bool {
	if short[0] != word[0] {
		return false
	}
	for _, c := range []byte(word) {
		if short != "" && short[0] == c {
			short = short[1:]
		}
	}
	return short == ""
}

const maxCompounds = 16

// compounds finds the terms that are two run together, such as "sendmsg", or one
// with a letter before it, such as "kthread", and makes them aliases of their parts.
func (b *builder) compounds(learned map[string][]alias) {
	count := func(term string) int {
		if id := int(b.vocabulary.ids[term]); id < len(b.postings) {
			return b.postings[id].count
		}
		return 0
	}
	found := map[string][]string{}
	for _, whole := range b.vocabulary.terms {
		n := count(whole)
		if n < 3 {
			continue
		}
		var parts []string
		best := 2 * n // parts are commoner than what is made of them
		for i := 1; i+3 <= len(whole); i++ {
			head, tail := stem(whole[:i]), whole[i:]
			switch {
			case i > 2 && min(count(head), count(tail)) > best:
				parts, best = []string{head, tail}, min(count(head), count(tail))
			case i <= 2 && len(tail) >= 5 && parts == nil && count(tail) > best && !slices.Contains([]string{"un", "de", "no", "in"}, head):
				parts = []string{tail}
			}
		}
		for _, part := range parts {
			found[part] = append(found[part], whole)
		}
	}
	for part, wholes := range found {
		wholes = slices.DeleteFunc(slices.Compact(wholes), func(whole string) bool {
			return slices.ContainsFunc(learned[part], func(a alias) bool { return a.term == whole })
		})
		slices.SortFunc(wholes, func(x, y string) int { return cmp.Or(cmp.Compare(count(y), count(x)), strings.Compare(x, y)) })
		for _, whole := range wholes[:min(len(wholes), maxCompounds)] {
			learned[part] = append(learned[part], alias{whole, compoundWeight})
		}
	}
}

const compoundWeight = 0.5
