package search

import (
	"bytes"
	"strings"

	"github.com/kxray/kxray/source/symbols"
)

const (
	maxComment = 16 << 10
	maxSummary = 200
)

// commentAbove returns where the comment starts that stands on lines of its own
// above data[start:], with at most one empty line between. With none it returns start.
func commentAbove(data []byte, start int) int {
	floor := max(start-maxComment, 0)
	above := bytes.TrimRight(data[floor:start], " \t\n")
	if bytes.Count(data[floor+len(above):start], []byte("\n")) > 2 {
		return start
	}
	from := len(above)
	if bytes.HasSuffix(above, []byte("*/")) {
		open := bytes.LastIndex(above[:len(above)-2], []byte("/*"))
		if open < 0 || len(bytes.TrimSpace(above[lineStart(above, open):open])) > 0 {
			return start
		}
		from = open
	} else {
		for end := from; end > 0 && bytes.HasPrefix(bytes.TrimSpace(above[lineStart(above, end):end]), []byte("//")); end = from - 1 {
			from = lineStart(above, end)
		}
	}
	if comment := above[from:]; len(comment) == 0 || bytes.Contains(comment, []byte("SPDX-")) || bytes.Contains(comment, []byte("Copyright")) {
		return start
	}
	return floor + from
}

func lineStart(data []byte, at int) int { return bytes.LastIndexByte(data[:at], '\n') + 1 }

// commentBeside is the comment after a definition of one line, as constants have them.
func commentBeside(data []byte, d symbols.Definition) []byte {
	rest, _, _ := bytes.Cut(data[d.End:min(d.End+maxSummary, len(data))], []byte("\n"))
	if rest = bytes.TrimLeft(rest, "; \t"); d.StartLine != d.EndLine || !bytes.HasPrefix(rest, []byte("/")) {
		return nil
	}
	return rest
}

// summarize splits a comment into its first sentence, without the "name() -" of kernel-doc, and the rest.
func summarize(comment []byte, name string) (summary string, rest []byte) {
	var lines []string
	size := 0
	for rest = comment; len(rest) > 0 && size < maxSummary; {
		raw, after, _ := bytes.Cut(rest, []byte("\n"))
		line := strings.Trim(string(raw), "/* \t=-")
		if size > 0 && line == "" || strings.HasPrefix(line, "@") && (size > 0 || strings.Contains(line, ":")) {
			break
		}
		untagged := line
		if first, after, _ := strings.Cut(line, " "); symbols.Kind(first).IsTag() || first == "typedef" {
			untagged = after
		}
		if title, ok := strings.CutPrefix(untagged, name); ok && size == 0 {
			if title = strings.TrimLeft(title, "() \t"); title == "" || title[0] == '-' || title[0] == ':' {
				line = strings.TrimLeft(title, "-: \t")
			}
		}
		rest = after
		if line != "" {
			lines, size = append(lines, line), size+len(line)
		}
	}
	summary = strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
	end := len(summary)
	if stop := strings.Index(summary, ". "); stop >= 0 {
		end = stop + 1
	}
	if end > maxSummary {
		end = max(strings.LastIndexByte(summary[:maxSummary], ' '), 0)
	}
	return strings.ToValidUTF8(summary[:end], ""), append([]byte(summary[end:]+" "), rest...)
}
