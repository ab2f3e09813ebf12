package oops

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kxray/kxray/kxray/image"
)

type patterns struct {
	colour, symbolic, bare, wrapped, exact, offset, release, headline, reporter *regexp.Regexp
}

var compiled = sync.OnceValue(func() patterns {
	const module = `\[\d*[A-Za-z_][\w-]*(?: [0-9a-f]{12,})?\]`
	return patterns{
		colour:   regexp.MustCompile("\x1b\\[[0-9;]*[mK]"),
		symbolic: regexp.MustCompile(`[A-Za-z_][\w.$]*\+0x[[:xdigit:]]+/0x[[:xdigit:]]+(?:[ \x{a0}]` + module + `)?`),
		bare:     regexp.MustCompile(`\[<(f[[:xdigit:]]{15})>\]|(?:^|RIP: 0010:|[\]>?] +|:  +|^ +)0x(ffffffff[[:xdigit:]]{8})\s*$`),
		wrapped:  regexp.MustCompile(`^[>|\s]*(` + module + `)\s*$`),
		// What stands before an instruction's own address, on x86, arm64, arm, RISC-V, PowerPC, s390, MIPS and LoongArch.
		exact:    regexp.MustCompile(`\b(?:[RE]?IP:|pc ?:|PC is at|epc +:|NIP\b|PSW ?:|ERA:|WARNING: .*\bat )`),
		offset:   regexp.MustCompile(`Kernel Offset: (?:0x([[:xdigit:]]+) from|disabled)`),
		release:  regexp.MustCompile(`(?:Linux version|(?:Not tainted|Tainted: [A-Z ]*?)) +(\d+\.\d+\S*)`),
		headline: regexp.MustCompile(`\b(?:BUG:|Oops\b|WARNING:|Kernel panic|kernel BUG at|general protection fault|Unable to handle kernel|Internal error:|UBSAN:|INFO: task)`),
		reporter: regexp.MustCompile(`^_*(?:v?panic|nmi_panic|(?:dump|show)_(?:stack|backtrace|regs|trace)\w*|warn\w*|report_bug|die(?:_addr|_body)?|oops_\w+|` +
			`(?:k?asan|kmsan|kcsan|ubsan|kfence)_\w+|print_(?:report|address_description)|check_(?:region_inline|memory_region)|` +
			`stack_chk_fail|fortify_(?:panic|report)|might_(?:sleep|resched|fault)|schedule(?:_bug|_timeout\w*|_preempt_disabled)?|switch_to|` +
			`refcount_warn_saturate|list_(?:add|del_entry)_valid\w*|usercopy_abort)$`),
	}
})

// Parse finds the entries of a log. It accepts any text.
func Parse(text string) *Log {
	p, log := compiled(), &Log{}
	var pc image.Location              // the last instruction that was named exactly
	unslid := 0                        // the first line that no "Kernel Offset:" line has followed
	if !strings.Contains(text, "\n") { // as some serial terminals save it
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, "\r\n"); strings.Contains(line, "\x1b") {
			line = p.colour.ReplaceAllString(line, "")
		}
		if strings.Contains(line, "[") {
			log.joinWrapped(p.wrapped.FindStringSubmatch(line))
		}
		entries := p.entries(line)
		for i := range entries {
			l := &entries[i].Location
			// arm64 and PowerPC repeat the program counter as the first line of the call trace.
			if i == 0 && p.exact.MatchString(line[:entries[i].Start]) {
				pc = *l
			}
			l.Return = *l != pc
		}
		log.Lines = append(log.Lines, Line{line, entries})
		if strings.Contains(line, "ainted") || strings.Contains(line, "Linux version") {
			if m := p.release.FindStringSubmatch(line); m != nil && !slices.Contains(log.Releases, m[1]) {
				log.Releases = append(log.Releases, m[1])
			}
		}
		if m := p.offset.FindStringSubmatch(line); m != nil {
			slide, _ := strconv.ParseUint(m[1], 16, 64) // 0 if it is disabled
			(&Log{Lines: log.Lines[unslid:]}).SetSlide(slide)
			unslid = len(log.Lines)
		}
	}
	log.dropUnnamed()
	return log
}

// dropUnnamed drops the bare addresses of a kernel that prints names. They are of
// code that it generated as it ran, such as a trampoline, and no file has those.
func (l *Log) dropUnnamed() {
	isBare := func(e Entry) bool { return e.Location.Symbol == "" }
	if slices.ContainsFunc(slices.Collect(l.entries), func(e *Entry) bool { return !isBare(*e) }) {
		for i := range l.Lines {
			l.Lines[i].Entries = slices.DeleteFunc(l.Lines[i].Entries, isBare)
		}
	}
}

func (p patterns) entries(line string) []Entry {
	var spans [][]int
	if strings.Contains(line, "+0x") {
		spans = p.symbolic.FindAllStringIndex(line, -1)
	}
	if spans == nil && strings.Contains(line, "ffff") {
		for _, m := range p.bare.FindAllStringSubmatchIndex(line, -1) {
			if m[2] >= 0 {
				spans = append(spans, m[:2])
			} else {
				spans = append(spans, []int{m[4] - len("0x"), m[5]})
			}
		}
	}
	var entries []Entry
	for _, span := range spans {
		l, err := image.ParseLocation(strings.ReplaceAll(line[span[0]:span[1]], "\u00a0", " "))
		if err == nil {
			unreliable := strings.HasSuffix(strings.TrimRight(line[:span[0]], " \u00a0"), "?") || strings.HasPrefix(line[span[1]:], " (unreliable)")
			entries = append(entries, Entry{Start: span[0], End: span[1], Location: l, Unreliable: unreliable})
		}
	}
	return entries
}

// joinWrapped gives a module's name, which a mail program has put on a line of its own, to the entry before it.
func (l *Log) joinWrapped(match []string) {
	if match == nil || len(l.Lines) == 0 {
		return
	}
	line := l.Lines[len(l.Lines)-1]
	if n := len(line.Entries); n > 0 && strings.TrimSpace(line.Text[line.Entries[n-1].End:]) == "" {
		if location := &line.Entries[n-1].Location; location.Module == "" {
			location.Module, location.BuildID, _ = strings.Cut(strings.Trim(match[1], "[]"), " ")
		}
	}
}
