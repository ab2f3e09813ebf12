package prose

import (
	"bytes"
	"regexp"
)

// The words that silence findings. Authors put them in whatever comment their format has.
const (
	ignoreWord     = "kxray:ignore"
	ignoreNextWord = "kxray:ignore-next"
	ignoreFileWord = "kxray:ignore-file"
)

var referenceList = regexp.MustCompile(`^\((?:[^()]|\(\))+\)`)

// A silence is the lines that one "kxray:ignore" covers.
type silence struct {
	Span
	only [][]byte // the references that it is limited to, if any
}

// Silenced reports whether the author has silenced findings about the reference
// that starts at an offset.
//
// "kxray:ignore" covers its own line, "kxray:ignore-next" the next line that is
// not blank, and "kxray:ignore-file" the whole file. References in parentheses
// directly after any of them limit it to those, as in "kxray:ignore(fs/old.c)".
func (d *Doc) Silenced(offset int) bool {
	for _, s := range d.silences {
		if offset < s.Start || s.End <= offset {
			continue
		}
		for _, reference := range s.only {
			if bytes.HasPrefix(d.Text[offset:], reference) {
				return true
			}
		}
		if s.only == nil {
			return true
		}
	}
	return false
}

func (d *Doc) findSilences() {
	if !bytes.Contains(d.Text, []byte(ignoreWord)) {
		return
	}
	var waiting []silence // for the next line that is not blank
	offset := 0
	for line := range bytes.Lines(d.Text) {
		here := Span{offset, offset + len(line)}
		offset = here.End
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		for _, s := range waiting {
			d.silences = append(d.silences, silence{here, s.only})
		}
		waiting = nil
		i := bytes.Index(line, []byte(ignoreWord))
		if i < 0 || d.InCode(here.Start+i) || d.Prose[here.Start+i] == ' ' {
			continue
		}
		word, rest := ignoreWord, line[i:]
		for _, longer := range []string{ignoreNextWord, ignoreFileWord} {
			if bytes.HasPrefix(rest, []byte(longer)) {
				word = longer
			}
		}
		s, list := silence{Span: here}, referenceList.Find(rest[len(word):])
		if list != nil {
			s.only = bytes.FieldsFunc(list[1:len(list)-1], func(r rune) bool { return r == ',' || r == ' ' })
		}
		end := len(word) + len(list)
		// The list is not itself a reference.
		d.blank(here.Start+i, here.Start+i+end)
		switch word {
		case ignoreNextWord:
			waiting = append(waiting, s)
		case ignoreFileWord:
			d.silences = append(d.silences, silence{Span{0, len(d.Text)}, s.only})
		default:
			d.silences = append(d.silences, s)
		}
	}
}
