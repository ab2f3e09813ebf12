package syscalls

import (
	"strconv"
	"strings"

	"github.com/kxray/kxray/internal/clex"
	"github.com/kxray/kxray/source"
)

// parseTable reads rows of the form "nr abi name [entry [compat [noreturn]]]".
func parseTable(f *source.File) (rows []row, account source.Account) {
	for n, line := range f.Lines() {
		text, _, _ := strings.Cut(string(line), "#")
		columns := strings.Fields(text)
		if len(columns) == 0 {
			account.Skipped++
			continue
		}
		// The kernel's scripts pass over a row that does not start in the first column.
		r, ok := parseRow(columns)
		if !ok || !strings.HasPrefix(text, columns[0]) {
			account.Unparsed = append(account.Unparsed, n)
			continue
		}
		r.path, r.line = f.Path, n
		rows = append(rows, r)
		account.Read++
	}
	return rows, account
}

func parseRow(columns []string) (r row, ok bool) {
	var padded [6]string
	if len(columns) < 3 || len(columns) > len(padded) {
		return row{}, false
	}
	for i, column := range columns {
		if i > 2 && column == "-" { // holds a column open
			continue
		}
		if padded[i] = column; !isWord(column) {
			return row{}, false
		}
	}
	index, err := strconv.ParseUint(padded[0], 0, 30)
	r = row{index: int(index), group: padded[1], name: padded[2], entry: padded[3], compat: padded[4], noReturn: padded[5] != ""}
	return r, err == nil && (!r.noReturn || padded[5] == "noreturn")
}

func isWord(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r >= 0x80 || !clex.IsWordByte(byte(r)) })
}

// parseSelection reads a Makefile.syscalls: which groups of the generic table an
// architecture adds to "common" and to its word size, by that size.
func parseSelection(f *source.File) (groups map[string][]string, account source.Account) {
	groups = map[string][]string{}
	for n, line := range f.Lines() {
		text, _, _ := strings.Cut(string(line), "#")
		name, value, assigns := strings.Cut(text, "=")
		name = strings.Trim(name, " \t+:")
		bits, selects := strings.CutPrefix(name, "syscall_abis_")
		switch {
		case strings.TrimSpace(text) == "":
			account.Skipped++
		case assigns && selects && !strings.Contains(value, "$"):
			groups[bits] = append(groups[bits], strings.Fields(strings.ReplaceAll(value, ",", " "))...)
			account.Read++
		case assigns && name == "syscalltbl": // only arm64 has this, for a link to the generic table
			account.Skipped++
		default:
			account.Unparsed = append(account.Unparsed, n)
		}
	}
	return groups, account
}
