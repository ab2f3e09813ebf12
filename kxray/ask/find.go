package ask

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kxray/kxray/internal/mention"
	"github.com/kxray/kxray/internal/prose"
)

// unescape undoes what some models do to names for Markdown's sake.
func unescape(answer string) string { return strings.ReplaceAll(answer, `\_`, "_") }

// parseBlocks finds the code in Markdown. In the result only blocks of code are not
// prose, because comments and orders to kxray have been spoiled; offsets hold.
func parseBlocks(markdown string) *prose.Doc {
	return prose.Parse(prose.Markdown, []byte(strings.NewReplacer("<!--", "&!--", "kxray:", "kxray;").Replace(markdown)))
}

// inBlock reports whether a byte that is not white space lies in a block of code.
func inBlock(doc *prose.Doc, offset int) bool { return doc.Prose[offset] != doc.Text[offset] }

var (
	looseFile  = regexp.MustCompile(`\b([A-Za-z0-9][\w-]+\.[chS])\b(?::(?:(\d+)|((?:struct |union |enum )?[A-Za-z_]\w*(?:\(\))?)))?`)
	bareSuffix = regexp.MustCompile(`^:(?:(\d+)|(?:CONFIG_)?(\w+))\b`)
	looseName  = regexp.MustCompile(`\w+`)
	pathLike   = regexp.MustCompile(`(?:^|[^\w/)])/[\w./<>$-]+|\w+://\S+`) // of the machine or of the web
)

// findMentions lists what an answer names, in order.
//
// The mentions gate reads what people wrote, and leans towards silence. A model's
// word gets no such credit: its blocks of code and its comments are read too, it
// cannot silence anything, and a name needs no backticks or parentheses.
func findMentions(answer string) []mention.Mention {
	text := []byte(answer)
	parsed := parseBlocks(answer)
	found := mention.Find(&prose.Doc{Format: prose.Markdown, Text: text, Prose: text, Code: parsed.Code}, mention.Options{Symbols: true})

	taken := make([]bool, len(text))
	take := func(start, end int) {
		for i := start; i < end; i++ {
			taken[i] = true
		}
	}
	for i, m := range found {
		// The gate takes no line or symbol after a name with no ending, such as mm/Kconfig.
		if s := bareSuffix.FindStringSubmatch(answer[m.Offset+len(m.Text):]); s != nil && m.Kind == mention.Path && !m.Doubtful && path.Ext(m.Path) == "" {
			m.Line, _ = strconv.Atoi(s[1]) // there may be none
			m.Text, m.Symbol = m.Text+s[0], s[2]
			found[i] = m
		}
		if !m.Doubtful || strings.Contains(m.Text, ".") {
			take(m.Offset, m.Offset+len(m.Text))
		}
	}
	for _, at := range pathLike.FindAllStringIndex(answer, -1) {
		take(at[0], at[1])
	}
	before := func(offset int, endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(answer[:offset], ending) })
	}

	for _, at := range looseFile.FindAllStringSubmatchIndex(answer, -1) {
		if taken[at[0]] || before(at[0], ".", "->", "*", "-") || inBlock(parsed, at[0]) && !before(at[0], "// ", "* ", "/") { // regs.h may be a member
			continue
		}
		start := at[0]
		for start > 0 && (isWordByte(answer[start-1]) || strings.IndexByte("/-", answer[start-1]) >= 0) && !taken[start-1] {
			start-- // sched/fair.c, or a folder that the kernel does not have
		}
		m := mention.Mention{Kind: mention.Path, Offset: start, Text: answer[start:at[1]], Path: strings.TrimLeft(answer[start:at[3]], "/-_")}
		if at[4] >= 0 {
			m.Line, _ = strconv.Atoi(answer[at[4]:at[5]]) // too large a number is past the end of any file
		} else if at[6] >= 0 {
			m.Symbol = answer[at[6]:at[7]]
			found = slices.DeleteFunc(found, func(other mention.Mention) bool { return other.Offset == at[6] })
		}
		found = append(found, m)
		take(start, at[1])
	}

	for _, at := range looseName.FindAllStringIndex(answer, -1) {
		start, end := at[0], at[1]
		for end-start > 2 && answer[start] == '_' && answer[end-1] == '_' { // emphasis
			start, end = start+1, end-1
		}
		name, after := answer[start:end], answer[end:]
		called := strings.HasPrefix(after, "(")
		switch {
		case taken[start], taken[end-1], '0' <= name[0] && name[0] <= '9':
		case !strings.Contains(strings.Trim(name, "_"), "_") && (!called || !parsed.InCode(start)):
		case strings.HasSuffix(name, "_"), name[0] == '_' && before(start, "*") && !before(start, "**"): // a pattern: tcp_* or *_init
		case inBlock(parsed, start) && !called, before(start, "$"): // the example's own variables
		default:
			m := mention.Mention{Kind: mention.Symbol, Offset: start, Text: name, Symbol: name}
			if called {
				m.Symbol += "()"
			}
			found = append(found, m)
		}
	}
	slices.SortStableFunc(found, func(a, b mention.Mention) int { return cmp.Compare(a.Offset, b.Offset) })
	return found
}

func isWordByte(c byte) bool { return c == '_' || c-'0' < 10 || (c|0x20)-'a' < 26 }

// hasWord reports whether a text holds a name that is not part of a longer one.
func hasWord(text, name string) bool {
	for at := 0; name != ""; at++ {
		i := strings.Index(text[at:], name)
		if i < 0 {
			break
		}
		at += i
		if end := at + len(name); (at == 0 || !isWordByte(text[at-1])) && (end == len(text) || !isWordByte(text[end])) {
			return true
		}
	}
	return false
}
