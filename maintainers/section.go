package maintainers

import (
	"slices"
	"strings"
)

// A Tag is the letter that starts a field.
type Tag string

// The tags that MAINTAINERS describes.
const (
	Maintainer Tag = "M"
	Reviewer   Tag = "R"
	List       Tag = "L"
	Status     Tag = "S"
	Web        Tag = "W"
	Patchwork  Tag = "Q"
	Bugs       Tag = "B"
	Chat       Tag = "C"
	Profile    Tag = "P"
	SCM        Tag = "T"
	Files      Tag = "F" // a pattern, as Covers reads it
	Excluded   Tag = "X" // a pattern that cancels the section's F: and N:, but not its K:
	NameRegex  Tag = "N" // a regular expression over paths
	Keyword    Tag = "K" // a regular expression over text
)

// A Field is one line of a section.
type Field struct {
	Tag   Tag
	Value string
	Line  int
}

// fault says why a field can have no effect, or is "".
func (f Field) fault() string {
	switch {
	case strings.IndexByte("MRLSWQBCPTFXNK", f.Tag[0]) < 0:
		return string(f.Tag) + ": is not a tag of MAINTAINERS"
	case f.Value == "":
		return string(f.Tag) + ": has no value"
	case (f.Tag == Files || f.Tag == Excluded) && (strings.HasSuffix(f.Value, " ") || strings.HasSuffix(f.Value, "\t")):
		return "the space at the end of this line is part of the pattern, which so matches nothing; delete it"
	}
	return ""
}

// A Section is one entry of MAINTAINERS: a title and its fields.
type Section struct {
	Name   string
	Line   int     // of the title
	Fields []Field // in file order
}

// Values lists the values of the fields that have a tag.
func (s *Section) Values(tag Tag) []string {
	var values []string
	for _, f := range s.Fields {
		if f.Tag == tag {
			values = append(values, f.Value)
		}
	}
	return values
}

// Status is the text of the last S: line, or "". It is free text, such as "Odd Fixes".
func (s *Section) Status() string {
	for _, f := range slices.Backward(s.Fields) {
		if f.Tag == Status {
			return strings.TrimSpace(f.Value)
		}
	}
	return ""
}

// IsCatchAll reports whether the section covers every directory, as THE REST does.
func (s *Section) IsCatchAll() bool {
	return slices.ContainsFunc(s.Fields, func(f Field) bool { return f.Tag == Files && (f.Value == "*/" || f.Value == "**") })
}
