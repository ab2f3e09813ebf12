package getmaintainer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

func isAlnum(r rune) bool      { return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
func isDomainPart(r rune) bool { return isAlnum(r) || r == '.' || r == '-' }
func isLocalPart(r rune) bool  { return isDomainPart(r) || r == '_' || r == '+' }

// peopleIn finds the addresses in a file's text, each with the words before it that look like a name.
func (d dialect) peopleIn(text string) []person {
	var people []person
	for from := 0; ; {
		at := strings.IndexByte(text[from:], '@')
		if at < 0 {
			return people
		}
		at += from
		before := strings.TrimRightFunc(text[:at], isLocalPart)
		domain := domainAt(text[at+1:])
		if len(before) == at || domain == "" {
			from = at + 1
			continue
		}
		end := at + 1 + len(domain)
		people = append(people, person{d.nameBefore(before), text[len(before):end]})
		text, from = text[end:], 0
	}
}

// domainAt is the longest start of text that ends in a dot and some letters or digits.
func domainAt(text string) string {
	run := text[:len(text)-len(strings.TrimLeftFunc(text, isDomainPart))]
	for dot := strings.LastIndexByte(run, '.'); dot > 0; dot = strings.LastIndexByte(run[:dot], '.') {
		if rest := strings.TrimLeftFunc(run[dot+1:], isAlnum); len(rest) < len(run)-dot-1 {
			return run[:len(run)-len(rest)]
		}
	}
	return ""
}

// characters splits text as the script sees it: into runes, or else into bytes.
func (d dialect) characters(text string) []rune {
	if d.unicode {
		return []rune(text)
	}
	chars := make([]rune, len(text))
	for i := range chars {
		chars[i] = rune(text[i])
	}
	return chars
}

func (d dialect) join(chars []rune) string {
	if d.unicode {
		return string(chars)
	}
	text := make([]byte, len(chars))
	for i, c := range chars {
		text[i] = byte(c)
	}
	return string(text)
}

// inWord reports whether a character can be part of a name. An older script
// means to allow Latin-1 letters, and so allows the bytes that they have in UTF-8.
func (d dialect) inWord(c rune) bool {
	if c >= utf8.RuneSelf && !d.unicode {
		return c <= 0xC3
	}
	return unicode.IsLetter(c) || strings.ContainsRune("',.+-", c)
}

// nameBefore takes a name from the end of the text that precedes an address.
func (d dialect) nameBefore(text string) string {
	const longest = 400 // far more than the three words that can count
	if strings.HasSuffix(text, "<") || strings.HasSuffix(text, "(") || strings.HasSuffix(text, "{") {
		text = text[:len(text)-1]
	}
	chars := d.characters(text[max(0, len(text)-longest):])
	isSpace := func(c rune) bool { return c < utf8.RuneSelf && unicode.IsSpace(c) }
	start := len(chars)
	for _, fits := range []func(rune) bool{
		isSpace, func(c rune) bool { return c == ',' }, isSpace,
		func(c rune) bool { return d.inWord(c) || c == ' ' || c == '"' },
	} {
		for start > 0 && fits(chars[start-1]) {
			start--
		}
	}
	name := d.lastWords(displayName(d.join(chars[start:])))
	if strings.HasSuffix(name, ",") || strings.HasSuffix(name, ".") {
		name = name[:len(name)-1]
	}
	if strings.HasPrefix(name, ",") || strings.HasPrefix(name, ".") {
		name = name[1:]
	}
	return displayName(name)
}

// lastWords keeps the last two words of a phrase, or three around an initial.
func (d dialect) lastWords(phrase string) string {
	if d.unicode {
		phrase = unquoted(phrase)
	}
	chars := d.characters(phrase)
	for i, c := range chars {
		if !d.inWord(c) {
			chars[i] = ' '
		}
	}
	words := strings.Split(strings.TrimRight(d.join(chars), " "), " ")
	if d.unicode {
		words = slices.DeleteFunc(words, func(w string) bool { return len(w) == 1 && !isAlnum(rune(w[0])) })
	} else if len(words) <= 2 {
		return unquoted(phrase)
	}
	if len(words) > 2 {
		words = words[len(words)-3:]
		first, middle := d.characters(words[0]), d.characters(words[1])
		dotted := func(w []rune) bool { return len(w) == 2 && w[1] == '.' }
		lone := len(first) == 1 && unicode.IsLetter(first[0]) && (d.unicode || first[0] < utf8.RuneSelf)
		if !lone && !dotted(first) && len(middle) != 1 && !dotted(middle) {
			words = words[1:]
		}
	}
	return strings.Join(words, " ")
}
