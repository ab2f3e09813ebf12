package search

import (
	"strings"
)

// maxWord is the most letters in a word. What is longer is data.
const maxWord = 32

// eachWord calls do with each word of a text or an identifier, in lower case.
// Words end at anything but a letter or a digit, and where camelCase has a hump.
// Numbers and single letters are no words. The slice is reused.
func eachWord(text []byte, do func(word []byte)) {
	var buf [maxWord]byte
	for i := 0; i < len(text); {
		if !isAlnum(text[i]) {
			i++
			continue
		}
		start, n := i, 0
		for ; i < len(text) && isAlnum(text[i]); i++ {
			if i > start+2 && isUpper(text[i]) && isLower(text[i-1]) && i+1 < len(text) && isLower(text[i+1]) {
				break
			}
			if n < maxWord {
				buf[n] = text[i] | 0x20 // digits have this bit already
			}
			n++
		}
		if n > 1 && n <= maxWord && !isNumber(buf[:n]) {
			do(buf[:n])
		}
	}
}

// isNumber takes 0x1f and 10ul for numbers, and 9p and 8021q for names.
func isNumber(word []byte) bool {
	if isLower(word[0]) {
		return false
	}
	suffix := strings.TrimLeft(string(word), "0123456789")
	return word[0] == '0' || strings.Trim(suffix, "ul") == ""
}

func isLower(c byte) bool { return c-'a' < 26 }
func isUpper(c byte) bool { return c-'A' < 26 }
func isAlnum(c byte) bool { return (c|0x20)-'a' < 26 || c-'0' < 10 }

// stems lists the terms of a text, in order.
func stems(text string) []string {
	var terms []string
	eachWord([]byte(text), func(word []byte) {
		if term := termOf(string(word)); term != "" {
			terms = append(terms, term)
		}
	})
	return terms
}

// termOf is what a word is indexed as, or "" for one that says nothing.
func termOf(word string) string {
	if isStopWord(word) {
		return ""
	}
	return stem(word)
}

// isStopWord knows the grammar of English and of C.
func isStopWord(word string) bool {
	switch word {
	case "an", "the", "and", "or", "but", "if", "then", "else", "than", "so", "as", "at", "by", "for", "from", "in", "into", "of", "on", "to", "with", "about",
		"is", "are", "was", "were", "be", "been", "being", "am", "do", "does", "did", "has", "have", "had", "will", "would", "shall", "should", "could", "might",
		"it", "its", "this", "that", "these", "those", "there", "we", "our", "us", "you", "your", "they", "them", "their", "my", "me",
		"how", "what", "when", "where", "which", "who", "why", "whether", "while", "also", "just", "very", "too", "much", "more", "happen", "happens",
		"int", "void", "const", "static", "inline", "unsigned", "return", "goto", "sizeof", "struct", "define", "u8", "u16", "u32", "u64":
		return true
	}
	return false
}

// stem brings the forms of an English word together: allocate, allocator and
// allocations are all "alloc". A stem need not be a word.
func stem(word string) string {
	word = regular(word)
	cut := func(ending, replacement string, keep int) bool {
		rest, ok := strings.CutSuffix(word, ending)
		if ok = ok && len(rest) >= keep && strings.ContainsAny(rest, "aeiouy"); ok {
			word = rest + replacement
		}
		return ok
	}
	ends := func(ending string) bool { return strings.HasSuffix(word, ending) }

	// procfs, status, access and axis are not plurals, but cpus is.
	if !ends("ss") && !ends("fs") && !ends("is") && (!ends("us") || ends("pus")) && len(word) > 3 && !cut("ies", "y", 3) {
		word = strings.TrimSuffix(word, "s")
	}
	_ = cut("ied", "y", 3) || cut("ally", "al", 4) || cut("ly", "", 6) || cut("ing", "", 3) || !ends("eed") && cut("ed", "", 3)
	_ = cut("ification", "ify", 3) || cut("ifier", "ify", 3) || cut("mission", "mit", 3) || cut("ation", "at", 3) || cut("ator", "at", 3) ||
		cut("tion", "t", 4) || cut("sion", "s", 5) || cut("ment", "", 5) || cut("able", "", 5) || cut("ance", "", 6) || cut("ery", "", 5) || cut("er", "", 4)
	cut("e", "", 3)
	_ = cut("at", "", 5) || cut("iz", "", 5) || cut("is", "", 6)
	if n := len(word); n > 3 && word[n-1] == word[n-2] && isLower(word[n-1]) && !ends("ss") {
		word = word[:n-1]
	}
	return word
}

// regular undoes the irregular forms that prose about programs has.
func regular(word string) string {
	const forms = " began:begin begun:begin bound:bind broke:break broken:break brought:bring built:build caught:catch children:child" +
		" chose:choose chosen:choose drawn:draw found:find freed:free froze:freeze frozen:freeze gave:give given:give goes:go got:get grew:grow grown:grow" +
		" held:hold hidden:hide indices:index kept:keep known:know lost:lose made:make ran:run seen:see sent:send shown:show shrunk:shrink slept:sleep" +
		" spent:spend stole:steal stolen:steal taken:take thrown:throw told:tell took:take torn:tear tried:try tries:try unwound:unwind used:use using:use" +
		" woke:wake woken:wake written:write wrote:write "
	if _, rest, ok := strings.Cut(forms, " "+word+":"); ok {
		word, _, _ = strings.Cut(rest, " ")
	}
	return word
}
